#include "speech/subtitles/cues.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "base/words.hpp"
#include "speech/subtitles/breaks.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

/// A cue's edge may lie this far from its words, where that gives time to read.
constexpr Duration leeway = 250ms;
constexpr Duration longest_pause_in_cue = 1500ms;
constexpr std::size_t most_cue_words = 80;
constexpr double unusable = 1e9;

struct CueWord {
  Word word;
  std::string speaker;
  TextSize size;
  double break_before = 0;
};

/// Text that has no times of its own shares out the segment's.
std::vector<Word> spread_words(const Segment& segment) {
  std::vector<Word> words;
  const std::string text = " " + one_line(segment.text);
  const auto time_at = [&](std::size_t at) {
    return segment.start + (segment.end - segment.start) * static_cast<std::int64_t>(at) / std::ssize(text);
  };
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::min(text.find(' ', at + 1), text.size());
    words.push_back({time_at(at), time_at(end), text.substr(at, end - at)});
  }
  return words;
}

/// A word that is wider than a line is cut into pieces.
void add_cue_word(const Word& word, const std::string& speaker, double width, std::vector<CueWord>& words) {
  const std::string text = one_line(word.text);
  if (text.empty()) return;
  std::string space = word.text.starts_with(text) ? "" : " ";
  const Span whole{word.start, std::max(word.start, word.end)};
  for (std::string_view rest = text; !rest.empty(); space.clear()) {
    std::string_view piece = first_characters(rest, static_cast<std::size_t>(width));
    while (size_of(piece).width > width) piece = first_characters(piece, code_points(piece).size() - 1);
    const auto time_at = [&](std::size_t left) {
      return whole.end - whole.length() * static_cast<std::int64_t>(left) / std::ssize(text);
    };
    const Word part{time_at(rest.size()), time_at(rest.size() - piece.size()), space + std::string(piece)};
    const double cost = words.empty() ? 0 : break_cost(words.back().word, part);
    words.push_back({part, speaker, size_of(part.text), cost});
    rest.remove_prefix(piece.size());
  }
}

/// Lays out words that follow one another in time, at the least cost in bad breaks and limits that are missed.
class CueLayout {
 public:
  CueLayout(std::span<const CueWord> words, const config::Subtitles& limits) : words_(words), limits_(limits) {
    for (const CueWord& each : words)
      before_.push_back({before_.back().width + each.size.width, before_.back().reading + each.size.reading});
  }

  std::vector<Cue> cues() const {
    std::vector<double> best(words_.size() + 1, unusable * unusable);
    std::vector<std::size_t> firsts(words_.size() + 1);
    best[0] = 0;
    for (std::size_t first = 0; first < words_.size(); ++first) {
      for (std::size_t end = first + 1; end <= words_.size() && (end == first + 1 || may_join(first, end)); ++end) {
        const double cost = best[first] + cue_cost(first, end);
        if (cost < best[end]) std::tie(best[end], firsts[end]) = std::pair(cost, first);
      }
    }
    std::vector<Timed> timed;
    for (std::size_t end = words_.size(); end > 0; end = firsts[end]) timed.push_back(make_cue(firsts[end], end));
    std::ranges::reverse(timed);
    return with_time_to_read(std::move(timed));
  }

 private:
  struct Timed {
    Cue cue;
    Span spoken;
    Duration needed;
  };

  struct Lines {
    double cost = 0;
    std::vector<std::size_t> ends;
  };

  double width(std::size_t first, std::size_t end) const {
    return before_[end].width - before_[first].width - (words_[first].word.text.starts_with(' ') ? 1 : 0);
  }

  Duration time_needed(std::size_t first, std::size_t end) const {
    const std::chrono::duration<double> reading((before_[end].reading - before_[first].reading) /
                                                limits_.characters_per_second);
    return std::min(std::max<Duration>(std::chrono::ceil<std::chrono::milliseconds>(reading), limits_.shortest),
                    limits_.longest);
  }

  bool may_join(std::size_t first, std::size_t end) const {
    const CueWord& last = words_[end - 1];
    return end - first <= most_cue_words && last.speaker == words_[first].speaker &&
           last.word.start - words_[end - 2].word.end < longest_pause_in_cue &&
           last.word.end - words_[first].word.start <= limits_.longest &&
           width(first, end) <= limits_.lines * (limits_.line_length + 1);
  }

  Lines break_lines(std::size_t first, std::size_t end, int lines) const {
    const double whole = width(first, end);
    if (whole <= limits_.line_length + 1e-6) return {0, {end}};
    Lines best{unusable, {end}};
    for (std::size_t cut = first + 1; lines > 1 && cut < end && width(first, cut) <= limits_.line_length + 1e-6;
         ++cut) {
      if (width(cut, end) > (lines - 1) * (limits_.line_length + 1)) continue;
      Lines rest = break_lines(cut, end, lines - 1);
      const double even = whole / static_cast<double>(rest.ends.size() + 1);
      rest.cost += words_[cut].break_before / 2 + 3 * std::abs(width(first, cut) - even) / limits_.line_length;
      rest.ends.insert(rest.ends.begin(), cut);
      if (rest.cost < best.cost) best = std::move(rest);
    }
    return best;
  }

  double cue_cost(std::size_t first, std::size_t end) const {
    constexpr double each_cue = 3;
    double cost = each_cue + break_lines(first, end, limits_.lines).cost;
    // A new sentence is better begun in a new cue.
    for (std::size_t at = first + 1; at < end; ++at) cost += words_[at].break_before == 0 ? 2 : 0;
    if (end == words_.size()) return cost;
    const Duration available = words_[end].word.start - limits_.gap - words_[first].word.start;
    const double lacking = to_seconds(time_needed(first, end) - available);
    return cost + words_[end].break_before + (lacking > to_seconds(leeway) ? 8 : 0) + 8 * std::max(lacking, 0.0);
  }

  Timed make_cue(std::size_t first, std::size_t end) const {
    const Span spoken{words_[first].word.start, words_[end - 1].word.end};
    Timed timed{{spoken, {}, words_[first].speaker}, spoken, time_needed(first, end)};
    for (const std::size_t line_end : break_lines(first, end, limits_.lines).ends) {
      std::string line;
      for (; first < line_end; ++first) line += words_[first].word.text;
      timed.cue.lines.emplace_back(trim(line));
    }
    return timed;
  }

  /// A cue that lacks time stays on into a pause. Then it begins sooner, and last it holds back the next one.
  std::vector<Cue> with_time_to_read(std::vector<Timed> timed) const {
    // Backwards: how soon each must begin for itself and those after it.
    Duration next_start = Duration::max();
    for (auto& [cue, spoken, needed] : std::views::reverse(timed)) {
      const Duration wanted = std::min(spoken.start, next_start - limits_.gap - needed);
      next_start = cue.span.start = std::max({wanted, spoken.start - leeway + limits_.gap, Duration()});
    }
    std::vector<Cue> cues;
    for (std::size_t at = 0; at < timed.size(); ++at) {
      auto& [cue, spoken, needed] = timed[at];
      Span& span = cue.span;
      span.end = std::max(spoken.end, span.start + needed);
      if (at + 1 < timed.size()) {
        Timed& next = timed[at + 1];
        const Duration next_end = at + 2 < timed.size() ? timed[at + 2].cue.span.start - limits_.gap : Duration::max();
        const Duration latest =
            std::min(next.spoken.start + leeway, std::max(next_end - next.needed, next.cue.span.start));
        next.cue.span.start = std::max(next.cue.span.start, std::min(span.start + needed + limits_.gap, latest));
        span.end = std::min(span.end, next.cue.span.start - limits_.gap);
      }
      span.end = std::clamp(span.end, span.start + 10ms, span.start + limits_.longest);
      cues.push_back(std::move(cue));
    }
    return cues;
  }

  std::span<const CueWord> words_;
  const config::Subtitles& limits_;
  std::vector<TextSize> before_{{}};  ///< Of all the words before each.
};

}  // namespace

std::vector<Cue> make_cues(std::span<const Segment> segments, const config::Subtitles& limits, Names names) {
  std::map<int, std::vector<CueWord>> channels;
  std::string last_speaker;
  for (const Segment& segment : segments) {
    std::vector<Word> words = segment.words.empty() ? spread_words(segment) : segment.words;
    if (names == Names::in_text && std::exchange(last_speaker, segment.speaker) != segment.speaker &&
        !segment.speaker.empty())
      words.front().text = formatted(" [{}] {}", segment.speaker, trim(words.front().text));
    for (const Word& word : words)
      add_cue_word(word, segment.speaker, limits.line_length, channels[segment.channel.value_or(0)]);
  }
  std::vector<Cue> cues;
  for (const auto& [channel, words] : channels)
    std::ranges::move(CueLayout(words, limits).cues(), std::back_inserter(cues));
  std::ranges::stable_sort(cues, {}, [](const Cue& cue) { return cue.span.start; });
  return cues;
}

}  // namespace watchword::speech

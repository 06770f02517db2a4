#include "speech/service/passage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.hpp"
#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

// The voice detector is a little early, and later still to stop.
constexpr Duration voice_lead = 150ms;
constexpr Duration voice_lag = 250ms;

constexpr Duration least_retried = 250ms;
constexpr Duration least_reported = 600ms;
constexpr int most_retries = 10;

/// Whisper's features depend on the level. Sound of an ordinary level is left as it is.
std::vector<float> at_ordinary_level(std::vector<float> samples) {
  constexpr double quiet = 0.01;
  constexpr double ordinary = 0.05;
  double energy = 0;
  for (const float sample : samples) energy += sample * sample;
  const double level = std::sqrt(energy / static_cast<double>(samples.size()));
  if (!(level > 0 && level < quiet)) return samples;
  for (float& sample : samples) sample = static_cast<float>(std::clamp(sample * ordinary / level, -1.0, 1.0));
  return samples;
}

/// The mean probability of the words within `span`. Zero if there are none.
float confidence(std::span<const Segment> segments, Span span) {
  float sum = 0;
  float count = 0;
  for (const Word& word : words_of(segments)) {
    if (word.middle() < span.start || word.middle() > span.end) continue;
    sum += word.probability;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

bool convinces(const Segment& segment) {
  constexpr float least = 0.6F;
  const std::vector<Word>& words = segment.words;
  const auto is_first = [&](const Word& word) { return is_same_word(word, words.front()); };
  if (words.size() > 1 && std::ranges::all_of(words, is_first)) return false;
  // In a stock phrase such as "Thank you", the first word makes the second sure.
  if (words.size() <= 2 && words.front().probability < least) return false;
  return confidence({&segment, 1}, {segment.start, segment.end}) >= least;
}

/// A note may pass for a voice for a moment, but not beyond doubt. A tune's moments add up, yet none lasts a syllable.
bool holds_only_notes(const Window& window) {
  constexpr float certain_voice = 0.9F;
  constexpr Duration syllable = 250ms;
  const std::vector<Span> moments = window.runs(sure_voice, frame_duration);
  const auto is_brief = [&](Span moment) { return moment.end - moment.start < syllable; };
  if (moments.size() > 3 && std::ranges::all_of(moments, is_brief)) return true;
  return window.voiced(window.span(), certain_voice) < 2 * frame_duration &&
         window.voiced(window.span(), sure_voice) < 400ms;
}

/// A word at the edge of a cut is heard from both sides.
void drop_doubled_edges(std::span<const Segment> before, std::vector<Segment>& part, std::span<const Segment> after) {
  const auto doubled = [](const Word& first, const Word& second) {
    return second.start - first.end < 300ms && is_same_word(first, second);
  };
  if (!before.empty() && !part.empty() && doubled(before.back().words.back(), part.front().words.front()))
    take_words(part, 1);
  if (!after.empty() && !part.empty() && doubled(part.back().words.back(), after.front().words.front()))
    part = take_words(part, words_of(part).size() - 1);
}

class WindowReader {
 public:
  WindowReader(const Recognizer& recognizer, const Window& window, const Request& request, Guidance guidance,
               std::stop_token stop)
      : recognizer_(recognizer),
        window_(window),
        request_(request),
        guidance_(std::move(guidance)),
        stop_(std::move(stop)) {}

  Result<Passage> read() {
    Guidance first = guidance_;
    first.said_until = std::max(guidance_.said_until - window_.start(), Duration());
    auto heard = decode(window_, first);
    if (!heard) return std::unexpected(heard.error());
    passage_ = {heard->language, std::move(heard->odds), std::move(heard->segments)};
    reunite_sentences();
    // A guess's words may become final, and what it has skipped before them would then be lost.
    if (guidance_.effort != Effort::full)
      return cover(Recognizer::longest_window, least_reported).transform([&] { return std::move(passage_); });

    // First all that lies between two words, for the context, and then each phrase that is still left.
    const Result<> mended =
        find_other_languages().and_then([&] { return cover(Recognizer::longest_window); }).and_then([&] {
          return cover(300ms);
        });
    if (!mended) return std::unexpected(mended.error());
    for (const Gap& gap : gaps(1s)) {
      if (window_.voiced(gap.speech, sure_voice) >= least_reported) passage_.uncovered.push_back(gap.speech);
    }
    return std::move(passage_);
  }

 private:
  /// Speech that has no words, and the room that the words around it leave.
  struct Gap {
    Span speech;
    Span room;
  };

  Result<Recognition> decode(const Window& part, const Guidance& guidance) const {
    auto heard = recognizer_.recognize(at_ordinary_level(part.samples), request_, guidance, stop_);
    if (!heard) return heard;
    const auto shift = [&](auto& timed) {
      timed.start += part.start();
      timed.end += part.start();
    };
    for (Segment& segment : heard->segments) {
      shift(segment);
      std::ranges::for_each(segment.words, shift);
      segment.language = heard->language;
      segment.channel = part.channel;
    }
    bool follows_made_up = false;
    for (Segment& segment : std::exchange(heard->segments, {})) {
      if (trim(segment.text).empty()) continue;
      const bool made_up = is_voice_doubtful(segment) && (follows_made_up || !convinces(segment));
      follows_made_up = made_up && !ends_sentence(segment.text);
      if (!made_up) heard->segments.push_back(std::move(segment));
    }
    return heard;
  }

  /// Some models never take a window for silence, and put words to a hum or a tune. So where the voice detector is
  /// unsure, the words must convince.
  bool is_voice_doubtful(const Segment& segment) const {
    return request_.voice_threshold != 0 &&
           (holds_only_notes(window_) ||
            window_.voiced({segment.start - 1s, segment.end + 1s}, sure_voice) < 3 * frame_duration);
  }

  std::vector<Gap> gaps(Duration pause) const {
    std::vector<Gap> found;
    const auto look = [&](Span room, Span unheard) {
      for (const Span speech : window_.slice(unheard).runs(likely_voice, pause)) found.push_back({speech, room});
    };
    // A translation's words do not follow the sound.
    if (request_.translate && !passage_.segments.empty()) return found;
    Duration from = std::max(window_.start(), guidance_.said_until);
    Duration lag = guidance_.said.empty() ? 0ms : voice_lag;
    for (const Word& word : words_of(passage_.segments)) {
      look({from, word.start}, {from + lag, word.start - voice_lead});
      from = std::max(from, word.end);
      lag = voice_lag;
    }
    look({from, window_.end()}, {from + lag, window_.end()});
    return found;
  }

  /// Where the text skips a sentence, the first word of the next one is often timed at the start of the skipped one.
  void reunite_sentences() {
    constexpr Duration short_word = 160ms;
    for (std::size_t at = 0; at + 1 < passage_.segments.size(); ++at) {
      Segment& stray = passage_.segments[at];
      Segment& next = passage_.segments[at + 1];
      const bool begins_sentence = at == 0 || ends_sentence(passage_.segments[at - 1].text);
      if (!begins_sentence || stray.words.size() > 1 || ends_sentence(stray.text) ||
          window_.voiced({stray.end, next.start}, sure_voice) < 1500ms)
        continue;
      Word word = stray.words.front();
      word.end = next.start;
      word.start = word.end - short_word;
      next.words.insert(next.words.begin(), word);
      next = with_words(next, next.words);
      passage_.segments.erase(passage_.segments.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }

  /// Decodes on its own the speech that the text leaves out: a quieter voice, or words that the prompt holds already.
  Result<> cover(Duration pause, Duration least = least_retried) {
    for (const auto& [speech, room] : gaps(pause)) {
      if (window_.voiced(speech, sure_voice) < least) continue;
      const Span span{std::max(room.start, speech.start - 400ms), std::min(room.end, speech.end + 250ms)};
      if (tried_.size() == most_retries || std::ranges::any_of(tried_, [&](Span earlier) {
            return earlier.start == span.start && earlier.end == span.end;
          })) {
        continue;
      }
      tried_.push_back(span);
      const Window part = window_.slice(span);
      auto heard = decode_alone(part);
      if (!heard) return std::unexpected(heard.error());
      const auto moved = take_back_early_words(words_of(heard->segments), {room.start, span.end});
      if (!moved) return std::unexpected(moved.error());
      if (*moved) continue;
      // A laugh or a murmur is given words too, but doubtful ones, and it is better reported than made up.
      const bool is_clear = part.voiced(part.span(), sure_voice) >= std::max<Duration>(1s, part.voiced() * 4 / 5);
      const float needed = passage_.segments.empty() ? 0.35F : is_clear ? 0.45F : 0.62F;
      if (confidence(heard->segments, part.span()) >= needed)
        replace({speech.start, speech.start}, std::move(heard->segments));
    }
    return {};
  }

  Result<Recognition> decode_alone(const Window& part) const {
    return decode(part, {.effort = Effort::quick,
                         .expected_language = passage_.language,
                         .language_may_change = part.voiced() >= least_language_evidence,
                         .prompted = false});
  }

  /// If a gap holds just the words that the text has before it, those were timed on speech that the text skips. Decodes
  /// both together, and gives whether that found more.
  Result<bool> take_back_early_words(std::span<const Word> in_gap, Span gap) {
    std::vector<Word> before = words_of(passage_.segments);
    std::erase_if(before, [&](const Word& word) { return word.middle() >= gap.start; });
    if (in_gap.empty() || in_gap.size() > before.size()) return false;
    const auto early = std::span(before).last(in_gap.size());
    if (!std::ranges::equal(early, in_gap, is_same_word)) return false;
    const Duration free_from =
        early.size() < before.size() ? before[before.size() - early.size() - 1].end : guidance_.said_until;
    const Span both{std::max(free_from, early.front().start - 400ms), gap.end};
    return decode_alone(window_.slice(both)).transform([&](Recognition heard) {
      const std::vector<Word> words = words_of(heard.segments);
      if (words.size() <= early.size() || confidence(heard.segments, both) < 0.45F) return false;
      // It may end with the sentence that it has found.
      if (std::ranges::search(words, early, is_same_word).empty()) {
        for (auto [word, place] : std::views::zip(early, in_gap))
          std::tie(word.start, word.end) = std::pair(place.start, place.end);
        heard.segments.push_back(with_words(heard.segments.back(), early));
      }
      replace({both.start, gap.start}, std::move(heard.segments));
      return true;
    });
  }

  /// Whisper writes a whole window in one language, and makes up a translation of any other.
  Result<> find_other_languages() {
    if (!request_.language.empty() || request_.translate || !guidance_.said.empty()) return {};
    const bool is_mixed = odds_of(passage_.odds, passage_.language) < 0.9F;
    const std::vector<Span> stretches = between_pauses();
    for (const Span stretch : stretches) {
      if (stretches.size() < 2 || (!is_mixed && confidence(passage_.segments, stretch) >= 0.65F)) continue;
      auto heard =
          decode(window_.slice(stretch), {.effort = Effort::other_language, .expected_language = passage_.language});
      if (!heard) return std::unexpected(heard.error());
      if (confidence(heard->segments, stretch) > std::min(0.6F, confidence(passage_.segments, stretch)))
        replace(stretch, std::move(heard->segments));
    }
    return {};
  }

  /// The window, cut in its pauses into parts that each have enough speech to tell a language by.
  std::vector<Span> between_pauses() const {
    std::vector<Span> stretches{window_.span()};
    const std::vector<Span> runs = window_.runs(likely_voice, 400ms);
    for (std::size_t next = 1; next < runs.size(); ++next) {
      const Duration cut = (runs[next - 1].end + runs[next].start) / 2;
      if (std::min(window_.voiced({stretches.back().start, cut}), window_.voiced({cut, window_.end()})) <
          least_language_evidence)
        continue;
      stretches.back().end = cut;
      stretches.push_back({cut, window_.end()});
    }
    return stretches;
  }

  void replace(Span span, std::vector<Segment> part) {
    std::vector<Segment> after = std::move(passage_.segments);
    std::vector<Segment> all = take_before(after, span.start);
    take_before(after, span.end);
    drop_doubled_edges(all, part, after);
    append_segments(all, std::move(part));
    append_segments(all, std::move(after));
    // Slices begin on frames, so neighbours may overlap by a little.
    Duration reached{};
    for (Segment& segment : all) {
      for (Word& word : segment.words) {
        word.start = std::max(word.start, reached);
        reached = word.end = std::max(word.end, word.start);
      }
      segment = with_words(segment, segment.words);
    }
    passage_.segments = std::move(all);
  }

  const Recognizer& recognizer_;
  const Window& window_;
  const Request& request_;
  const Guidance guidance_;
  const std::stop_token stop_;
  Passage passage_;
  std::vector<Span> tried_;
};

}  // namespace

Result<Passage> recognize_window(const Recognizer& recognizer, const Window& window, const Request& request,
                                 Guidance guidance, const std::stop_token& stop) {
  return WindowReader(recognizer, window, request, std::move(guidance), stop).read();
}

}  // namespace watchword::speech

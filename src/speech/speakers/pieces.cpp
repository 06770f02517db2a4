#include "speech/speakers/pieces.hpp"

#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

constexpr Duration piece_pause = 250ms;
constexpr Duration shortest_piece = 300ms;
constexpr Duration longest_piece = 3s;

struct Cut {
  Duration time;
  double merit;  ///< From 1 on, it is always made.
};

/// Between words, or anywhere if there are none.
std::vector<Cut> possible_cuts(const Window& window, std::span<const Word> words) {
  std::vector<Cut> cuts;
  for (std::size_t next = 1; next < words.size(); ++next) {
    const Word& before = words[next - 1];
    const double mark = ends_sentence(before.text) ? 1 : before.text.ends_with(',') ? 0.4 : 0;
    cuts.push_back(
        {(before.end + words[next].start) / 2, mark + std::min(0.5, to_seconds(words[next].start - before.end))});
  }
  for (Duration time = window.start(); time < window.end(); time += 500ms) cuts.push_back({time, -1});
  return cuts;
}

void divide(Span span, std::span<const Cut> cuts, std::vector<Span>& pieces) {
  std::optional<Cut> best;
  for (const Cut& cut : cuts) {
    const Duration shorter = std::min(cut.time - span.start, span.end - cut.time);
    if (shorter < shortest_piece || (cut.merit < 1 && span.length() <= longest_piece)) continue;
    const double merit = cut.merit + to_seconds(shorter) / to_seconds(span.length());
    if (!best || merit > best->merit) best = {cut.time, merit};
  }
  if (!best) return pieces.push_back(span);
  divide({span.start, best->time}, cuts, pieces);
  divide({best->time, span.end}, cuts, pieces);
}

}  // namespace

Result<std::vector<VoicePiece>> voice_pieces(const SpeakerModel& model, const Window& window,
                                             std::span<const Segment> segments, const std::stop_token& stop) {
  const std::vector<Word> words = words_of(segments);
  const std::vector<Cut> cuts = possible_cuts(window, words);
  std::vector<Span> spans;
  for (const Span run : window.runs(likely_voice, piece_pause)) divide(run, cuts, spans);
  std::vector<VoicePiece> pieces;
  for (const Span span : spans) {
    VoicePiece& piece = pieces.emplace_back(span, window.channel);
    // A laugh or a murmur would pass for another voice.
    const bool has_words =
        std::ranges::any_of(words, [&](const Word& word) { return word.end > span.start && word.start < span.end; });
    if (span.length() < shortest_piece || (!words.empty() && !has_words)) continue;
    const auto print = model.embed(window.slice(span).samples, stop);
    if (!print) return std::unexpected(print.error());
    piece.voice = VoiceCluster(*print, static_cast<float>(to_seconds(span.length())));
  }
  return pieces;
}

}  // namespace watchword::speech

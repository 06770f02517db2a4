#include "server/routes/history/clip_captions.hpp"

#include <ranges>

#include "speech/subtitles/formats.hpp"

namespace watchword::server {

namespace {

speech::Segment caption_of(const events::Event& event, const archive::Clip& clip) {
  const auto offset = [&](std::chrono::milliseconds after) {
    return std::max(clip.offset_of(event.time + after), Duration::zero());
  };
  speech::Segment caption{offset({}), clip.offset_of(event.end()), event.text};
  caption.speaker = event.speaker;
  // Stored words have no spaces, so the text tells which had one.
  std::string_view rest = event.text;
  for (const auto& [text, start, end] : event.words) {
    const bool spaced = caption.words.empty() || rest.starts_with(' ');
    rest.remove_prefix(std::min(rest.size(), text.size() + (rest.starts_with(' ') ? 1 : 0)));
    caption.words.push_back({offset(start), offset(end), (spaced ? " " : "") + text});
  }
  return caption;
}

}  // namespace

Result<std::string> clip_captions(const store::Database& database, const std::string& camera, TimeRange range,
                                  const archive::Clip& clip) {
  constexpr std::size_t most_cues = 100'000;
  const auto longest_utterance = std::chrono::ceil<UtcTime::duration>(speech::Recognizer::longest_window);
  store::EventQuery query{
      .camera = camera, .type = "speech", .from = clip.start() - longest_utterance, .to = range.to, .limit = 1000};
  std::vector<speech::Segment> cues;
  do {
    const auto page = database.find_events(query);
    if (!page) return std::unexpected(page.error());
    for (const events::Event& event : page->events) {
      const Duration end = clip.offset_of(event.end());
      if (end > Duration::zero()) cues.push_back(caption_of(event, clip));
    }
    query.cursor = page->next;
  } while (!query.cursor.empty() && cues.size() < most_cues);
  std::ranges::reverse(cues);
  std::ranges::stable_sort(cues, {}, &speech::Segment::start);
  return speech::vtt_text(cues);
}

}  // namespace watchword::server

#include "server/routes/history/clip_captions.hpp"

#include <ranges>

#include "speech/subtitles/formats.hpp"

namespace watchword::server {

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
      if (end > Duration::zero())
        cues.push_back({std::max(clip.offset_of(event.time), Duration::zero()), end, event.text});
    }
    query.cursor = page->next;
  } while (!query.cursor.empty() && cues.size() < most_cues);
  std::ranges::reverse(cues);
  std::ranges::stable_sort(cues, {}, &speech::Segment::start);
  return speech::vtt_text(cues);
}

}  // namespace watchword::server

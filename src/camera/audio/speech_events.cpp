#include "camera/audio/speech_events.hpp"

#include "base/text.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::audio {
namespace {

events::Event event_at(const std::string& camera, events::Type type, MediaTime time, std::string text) {
  return {.camera = camera, .type = type, .time = to_utc(time), .media_time = time, .text = std::move(text)};
}

std::vector<speech::Word> located_words(const speech::Segment& segment, const SoundSplicer& splicer) {
  std::vector<speech::Word> words = segment.words;
  if (words.empty()) words.push_back({segment.start, segment.end, segment.text});
  for (speech::Word& word : words) {
    const Duration length = word.end - word.start;
    word.start = splicer.locate(word.start).time_since_epoch();
    word.end = word.start + length;
  }
  return words;
}

}  // namespace

std::vector<events::Event> speech_events(const std::string& camera, std::span<const speech::Segment> segments,
                                         const SoundSplicer& splicer) {
  using std::chrono::milliseconds;
  std::vector<events::Event> events;
  for (const speech::Segment& segment : segments) {
    const std::string text = speech::plain_text({&segment, 1});
    if (folded_words(text).empty()) continue;
    const std::vector<speech::Word> words = located_words(segment, splicer);
    const Duration start = words.front().start;
    events::Event& event = events.emplace_back(event_at(camera, events::Type::speech, MediaTime(start), text));
    event.speaker = segment.speaker;
    for (const speech::Word& word : words) {
      event.words.push_back({std::string(trim(word.text)), std::chrono::round<milliseconds>(word.start - start),
                             std::chrono::round<milliseconds>(word.end - start)});
    }
  }
  return events;
}

std::vector<events::Event> watchword_events(const std::string& camera, std::span<const speech::Segment> segments,
                                            const SoundSplicer& splicer, Spotter& spotter,
                                            std::span<const std::string> watchwords) {
  std::vector<events::Event> events;
  for (const speech::Segment& segment : segments) {
    for (const Spotter::Hit& hit : spotter.hear(located_words(segment, splicer), watchwords))
      events.push_back(event_at(camera, events::Type::watchword, MediaTime(hit.start), hit.watchword));
  }
  return events;
}

}  // namespace watchword::audio

#pragma once

#include "server/routes/route.hpp"
#include "speech/transcript.hpp"

namespace watchword::server {

struct DiarizedSegment {
  std::size_t index = 0;
  speech::Segment segment;
};

/// As in OpenAI's diarized_json.
std::vector<DiarizedSegment> diarized_segments(const speech::Transcript& transcript);
void describe_diarized_segment(JsonObject& out, const DiarizedSegment& each);

/// Sends a job's text as server-sent events. They start with its first result, so an early failure gets its status.
class TranscriptEvents {
 public:
  TranscriptEvents(std::shared_ptr<Exchange> exchange, const std::string& format, bool words)
      : exchange_(std::move(exchange)), verbose_(format == "verbose_json"), words_(words) {}

  /// It adds the schema of each event's data, TranscriptEvent.
  static Content content();

  void progress(std::span<const speech::Segment> segments, Duration reached, std::optional<Duration> length);
  void finish(const Result<speech::Transcript>& result);

 private:
  void send(const std::string& text, const std::string& topic = {});

  std::shared_ptr<Exchange> exchange_;
  std::shared_ptr<SendQueue> queue_;
  bool verbose_;
  bool words_;
  bool has_text_ = false;
};

}  // namespace watchword::server

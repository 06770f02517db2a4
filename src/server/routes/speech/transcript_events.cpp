#include "server/routes/speech/transcript_events.hpp"

#include "base/number.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

struct Delta {
  std::string text;
  std::span<const speech::Segment> segments;
  Duration reached{};
  std::optional<Duration> length;
  bool verbose = false;
  bool words = false;
};

double shown_seconds(Duration time) { return rounded(to_seconds(time), 3); }

void describe_delta(JsonObject& out, const Delta& delta) {
  out.add("type", Choice{"transcript.text.delta"});
  out.add("delta", delta.text);
  speech::add_segments(out, delta.segments, delta.verbose);
  speech::add_words(out, delta.segments, delta.words);
  out.add_if(delta.verbose, "reached", shown_seconds(delta.reached));
  out.add_if(delta.verbose, "length", delta.length.transform(shown_seconds));
}

void describe_whole_text(JsonObject& out, const speech::Transcript& transcript) {
  out.add("type", Choice{"transcript.text.done"});
  out.add("text", speech::plain_text(transcript.segments));
  out.add("language", transcript.language);
  out.add("duration", shown_seconds(transcript.duration));
  out.add("warnings", transcript.warnings);
  speech::add_uncovered(out, transcript.uncovered);
}

void describe_failed_job(JsonObject& out, const Error& error) {
  out.add("type", Choice{"error"});
  out.add("error", error, describe_error);
}

std::string event_text(const Json& event) { return "data: " + json_text(event) + "\n\n"; }

}  // namespace

std::vector<DiarizedSegment> diarized_segments(const speech::Transcript& transcript) {
  std::vector<DiarizedSegment> all;
  all.reserve(transcript.segments.size());
  for (const speech::Segment& segment : transcript.segments) all.push_back({all.size(), segment});
  return all;
}

void describe_diarized_segment(JsonObject& out, const DiarizedSegment& each) {
  out.name("DiarizedSegment");
  out.add("type", Choice{"transcript.text.segment"});
  out.add("id", formatted("seg_{}", each.index));
  speech::describe_span(out, {each.segment.start, each.segment.end});
  out.add("text", speech::one_line(each.segment.text));
  out.add("speaker", each.segment.speaker);
  out.add("language", each.segment.language);
}

Content TranscriptEvents::content() {
  const auto events =
      messages("TranscriptEvent", describe_delta, describe_diarized_segment, describe_whole_text, describe_failed_job);
  // The body holds many of them, so it has no schema of its own.
  return {"text/event-stream", [each = events.contents.front().schema](Json& schemas) {
            each(schemas);
            return Json();
          }};
}

void TranscriptEvents::progress(std::span<const speech::Segment> segments, Duration reached,
                                std::optional<Duration> length) {
  // The deltas add up to the whole text.
  std::string text = speech::plain_text(segments);
  if (!text.empty() && std::exchange(has_text_, true) && segments.front().text.starts_with(' ')) text.insert(0, " ");
  const std::string event =
      event_text(to_json(Delta{text, segments, reached, length, verbose_, words_}, describe_delta));
  if (!segments.empty()) return send(event);
  send(verbose_ ? event : ": no words yet\n\n", "progress");
}

void TranscriptEvents::finish(const Result<speech::Transcript>& result) {
  if (!result && !queue_) return exchange_->respond(error_reply(result.error()));
  // Speakers are known only at the end. As one message, these are not taken for a backlog however many they are.
  std::string labelled;
  for (const DiarizedSegment& each :
       result && !result->turns.empty() ? diarized_segments(*result) : std::vector<DiarizedSegment>())
    labelled += event_text(to_json(each, describe_diarized_segment));
  send(labelled +
       event_text(result ? to_json(*result, describe_whole_text) : to_json(result.error(), describe_failed_job)));
  queue_->close();
}

void TranscriptEvents::send(const std::string& text, const std::string& topic) {
  // The header keeps nginx from holding the events back.
  if (!queue_) queue_ = exchange_->stream({200, "text/event-stream", "", {{"X-Accel-Buffering", "no"}}});
  queue_->send(std::make_shared<const std::string>(text), topic);
}

}  // namespace watchword::server

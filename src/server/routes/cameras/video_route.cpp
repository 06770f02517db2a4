// Live video for Media Source Extensions.
#include <nlohmann/json.hpp>

#include "server/http/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using camera::LiveVideo;

struct VideoStart {
  media::VideoFormat format;
  MediaTime origin;
};

void describe_format(JsonObject& out, const VideoStart& start) {
  out.add("kind", Choice{"format"}, "Binary messages follow: the header, and then fragments");
  out.add("mime", formatted("video/mp4; codecs=\"{}\"", start.format.codec_string));
  out.add("width", start.format.size.width);
  out.add("height", start.format.size.height);
  out.add("media_time", to_seconds(start.origin), "What the MP4's time zero is on the live feed's clock");
  out.add("time", to_utc(start.origin));
}

void describe_unsupported(JsonObject& out, const media::VideoFormat& format) {
  out.add("kind", Choice{"unsupported"});
  out.add("codec", format.codec);
}

void describe_offline(JsonObject& out, const std::monostate& /*nothing*/) { out.add("kind", Choice{"offline"}); }

class VideoClient final : public LiveVideo::Viewer {
 public:
  explicit VideoClient(std::weak_ptr<SendQueue> queue) : queue_(std::move(queue)) {}

  ~VideoClient() override {
    if (const auto queue = queue_.lock()) queue->close();
  }

  bool has_gone() const override {
    const auto queue = queue_.lock();
    return !queue || queue->is_closed();
  }

  void begin(const media::VideoFormat& format, MediaTime origin, const LiveVideo::Bytes& header) override {
    skipping_ = true;
    if (!header) return say(to_json(format, describe_unsupported));
    say(to_json(VideoStart{format, origin}, describe_format));
    if (const auto queue = queue_.lock(); queue && !queue->offer_binary(header, std::chrono::hours(1))) queue->close();
  }

  /// A client that falls behind skips to the next keyframe, so its delay never grows.
  void take(const LiveVideo::Bytes& fragment, bool keyframe) override {
    constexpr std::chrono::seconds max_lag(1);
    if (skipping_ && !keyframe) return;
    const auto queue = queue_.lock();
    skipping_ = !queue || !queue->offer_binary(fragment, max_lag);
  }

  void interrupt() override { say(to_json(std::monostate(), describe_offline)); }

 private:
  void say(const Json& message) {
    if (const auto queue = queue_.lock()) queue->send(std::make_shared<const std::string>(json_text(message)));
  }

  std::weak_ptr<SendQueue> queue_;
  bool skipping_ = true;
};

void read_video_stream(Input& in, std::string& stream) {
  static constexpr std::array<std::string_view, 2> streams{"main", "small"};
  in.query("stream", stream = "main",
           {.about = "`small` is analysis_url, while that gives H.264 or H.265", .choices = streams});
}

LiveVideo& video_of(camera::Camera& camera, bool wants_small) {
  const auto small = wants_small ? camera.small_live().format() : nullptr;
  return small && !small->codec_string.empty() ? camera.small_live().video() : camera.live_video();
}

}  // namespace

void add_video_route(Router& router, const camera::Fleet& fleet) {
  const auto watch = [&fleet, &queries = router.workers(On::queries)](const Call& call, const std::string& stream) {
    const auto camera = fleet.snapshot()->find_with_picture(call.id());
    if (!camera) return call.exchange->respond(error_reply(camera.error()));
    if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
    queries.post([camera = *camera, small = stream == "small",
                  client = std::make_unique<VideoClient>(call.exchange->accept_websocket())]() mutable noexcept {
      video_of(*camera, small).watch(std::move(client));
    });
  };
  router.add(live({"GET",
                   "/api/v1/cameras/{id}/video",
                   Right::camera_viewer,
                   On::network,
                   "watchVideo",
                   "A WebSocket of fragmented MP4, from the latest keyframe",
                   {101}}),
             read_video_stream, watch,
             messages("VideoMessage", describe_format, describe_offline, describe_unsupported));
}

}  // namespace watchword::server

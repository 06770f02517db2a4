// Live video for Media Source Extensions.
#include <nlohmann/json.hpp>

#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using camera::LiveVideo;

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
    if (!header) return say({{"kind", "unsupported"}, {"codec", format.codec}});
    say({{"kind", "format"},
         {"mime", formatted("video/mp4; codecs=\"{}\"", format.codec_string)},
         {"width", format.size.width},
         {"height", format.size.height},
         {"media_time", to_seconds(origin)},
         {"time", format_rfc3339(to_utc(origin))}});
    if (const auto queue = queue_.lock(); queue && !queue->offer_binary(header, std::chrono::hours(1))) queue->close();
  }

  /// A client that falls behind skips to the next keyframe, so its delay never grows.
  void take(const LiveVideo::Bytes& fragment, bool keyframe) override {
    constexpr std::chrono::seconds max_lag(1);
    if (skipping_ && !keyframe) return;
    const auto queue = queue_.lock();
    skipping_ = !queue || !queue->offer_binary(fragment, max_lag);
  }

  void interrupt() override { say({{"kind", "offline"}}); }

 private:
  void say(const nlohmann::json& message) {
    if (const auto queue = queue_.lock()) queue->send(std::make_shared<const std::string>(json_text(message)));
  }

  std::weak_ptr<SendQueue> queue_;
  bool skipping_ = true;
};

}  // namespace

void add_video_route(Router& router, const Backend& backend, sched::Executor& queries) {
  router.add("GET", "/api/v1/cameras/{id}/video", [&fleet = backend.fleet, &queries](const Call& call) {
    const auto camera = fleet.snapshot()->find(call.names.at("id"));
    if (!camera) return call.exchange->respond(error_reply(camera.error()));
    if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
    queries.post([camera = *camera,
                  client = std::make_unique<VideoClient>(call.exchange->accept_websocket())]() mutable noexcept {
      camera->live_video().watch(std::move(client));
    });
  });
}

}  // namespace watchword::server

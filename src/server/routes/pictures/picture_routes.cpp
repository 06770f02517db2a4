#include "base/format.hpp"
#include "base/number.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using camera::Camera;
using camera::Preview;

constexpr int widest_picture = 16384;
constexpr int preview_width = 1280;

Response no_picture() { return error_reply(503, "the camera gives no picture now; its state says why"); }

void watch(Camera& camera, const Call& call, int usual_width, Preview::Watcher watcher) {
  const auto width = whole_number(call.request(), "width", 16, widest_picture, usual_width);
  if (!width) return call.exchange->respond(error_reply(width.error()));
  camera.preview().watch(*width, std::move(watcher));
}

void send_snapshot(Camera& camera, const Call& call) {
  watch(camera, call, widest_picture, [exchange = call.exchange](const Preview::Jpeg& jpeg) {
    exchange->respond(jpeg ? Response{200, "image/jpeg", *jpeg} : no_picture());
    return false;
  });
}

void send_preview(Camera& camera, const Call& call) {
  watch(camera, call, preview_width,
        [exchange = call.exchange, queue = std::shared_ptr<SendQueue>()](const Preview::Jpeg& jpeg) mutable {
          if (!jpeg) {
            queue ? queue->close() : exchange->respond(no_picture());
            return false;
          }
          if (!queue) queue = exchange->stream({200, "multipart/x-mixed-replace; boundary=frame"});
          const auto head =
              formatted("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg->size());
          return queue->send(std::make_shared<std::string>(head + *jpeg + "\r\n"), "frame");
        });
}

void send_playlist(Camera& camera, const Call& call) {
  camera.live_stream().playlist([exchange = call.exchange](const Result<std::string>& playlist) {
    exchange->respond(bytes_reply("application/vnd.apple.mpegurl", playlist));
  });
}

std::optional<std::int64_t> number_between(std::string_view text, std::string_view prefix, std::string_view suffix) {
  if (!text.starts_with(prefix) || !text.ends_with(suffix)) return std::nullopt;
  return parse_integer(text.substr(prefix.size(), text.size() - prefix.size() - suffix.size()));
}

Result<std::string> hls_file(const std::string& name, const std::shared_ptr<Camera>& camera) {
  if (const auto run = number_between(name, "init-", ".mp4")) return camera->live_stream().header(*run);
  if (const auto number = number_between(name, "", ".m4s")) return camera->live_stream().segment(*number);
  return fail(Fault::not_found, "no such file; start from index.m3u8");
}

}  // namespace

void add_picture_routes(Router& router, const Backend& backend, sched::Executor& queries) {
  const auto find = [&fleet = backend.fleet](const Call& call) { return fleet.snapshot()->find(call.names.at("id")); };
  const auto with_camera = [find](void (*send)(Camera&, const Call&)) {
    return [find, send](const Call& call) {
      const auto camera = find(call);
      camera ? send(**camera, call) : call.exchange->respond(error_reply(camera.error()));
    };
  };
  router.add("GET", "/api/v1/cameras/{id}/snapshot.jpg", with_camera(send_snapshot));
  router.add("GET", "/api/v1/cameras/{id}/preview.mjpg", with_camera(send_preview));
  router.add("GET", "/api/v1/cameras/{id}/hls/index.m3u8", with_camera(send_playlist));
  router.reply_on(queries, "GET", "/api/v1/cameras/{id}/hls/{file}", [find](const Call& call) {
    return bytes_reply("video/mp4", find(call).and_then(std::bind_front(hls_file, call.names.at("file"))));
  });
}

}  // namespace watchword::server

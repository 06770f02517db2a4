// Snapshots, the MJPEG preview and live HLS.
#include "base/number.hpp"
#include "server/routes/picture_width.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using camera::Camera;
using camera::Preview;

constexpr std::string_view playlist_type = "application/vnd.apple.mpegurl";

void read_snapshot_width(Input& in, int& width) { read_width(in, width = widest_picture); }
void read_preview_width(Input& in, int& width) { read_width(in, width = 1280); }

Response no_picture() { return error_reply(503, "the camera gives no picture now; its state says why"); }

void watch(const camera::Fleet& fleet, const Call& call, int width, Preview::Watcher watcher) {
  const auto camera = fleet.snapshot()->find_with_picture(call.id());
  camera ? (*camera)->preview().watch(width, std::move(watcher)) : call.exchange->respond(error_reply(camera.error()));
}

void send_snapshot(const camera::Fleet& fleet, const Call& call, int width) {
  watch(fleet, call, width, [exchange = call.exchange](const Preview::Jpeg& jpeg) {
    exchange->respond(jpeg ? Response{200, "image/jpeg", *jpeg} : no_picture());
    return false;
  });
}

void send_preview(const camera::Fleet& fleet, const Call& call, int width) {
  watch(fleet, call, width,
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

void send_playlist(const camera::Fleet& fleet, const Call& call) {
  const auto camera = fleet.snapshot()->find_with_picture(call.id());
  if (!camera) return call.exchange->respond(error_reply(camera.error()));
  (*camera)->live_stream().playlist([exchange = call.exchange](const Result<std::string>& playlist) {
    exchange->respond(bytes_reply(std::string(playlist_type), playlist));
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

void add_picture_routes(Router& router, const camera::Fleet& fleet) {
  router.add(live({"GET", "/api/v1/cameras/{id}/snapshot.jpg", Right::camera_viewer, On::network, "getSnapshot",
                   "The newest analysed frame; 503 while there is none, 409 for a camera that has only sound"}),
             read_snapshot_width, std::bind_front(send_snapshot, std::cref(fleet)), bytes_of("image/jpeg"));
  router.add(live({"GET", "/api/v1/cameras/{id}/preview.mjpg", Right::camera_viewer, On::network, "getPreview",
                   "The analysed frames"}),
             read_preview_width, std::bind_front(send_preview, std::cref(fleet)),
             bytes_of("multipart/x-mixed-replace"));
  router.add(live({"GET", "/api/v1/cameras/{id}/hls/index.m3u8", Right::camera_viewer, On::network, "getPlaylist",
                   "Live HLS; 503 while offline, 409 for a codec that HLS cannot carry"}),
             std::bind_front(send_playlist, std::cref(fleet)), bytes_of(std::string(playlist_type)));
  const auto segment = [&](const Call& call) {
    return fleet.snapshot()->find_with_picture(call.id()).and_then(std::bind_front(hls_file, call.names.at("file")));
  };
  router.add(live({"GET", "/api/v1/cameras/{id}/hls/{file}", Right::camera_viewer, On::queries, "getSegment",
                   "A header or segment that the playlist names"}),
             segment, bytes_of("video/mp4"));
}

}  // namespace watchword::server

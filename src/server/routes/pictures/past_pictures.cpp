#include "server/routes/pictures/past_pictures.hpp"

#include "archive/clips/excerpt.hpp"
#include "archive/clips/replay.hpp"
#include "base/number.hpp"
#include "camera/analysis/thumbnail.hpp"
#include "config/field.hpp"
#include "media/convert.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/rights.hpp"
#include "server/routes/time_fields.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

class PastPictures {
 public:
  PastPictures(const Backend& backend, archive::Masker& masker) : backend_(backend), masker_(masker) {}

  void send_footage(const Call& call) const {
    const UtcTime start = std::clamp(from_epoch_ms(parse_integer(call.names.at("start")).value_or(0)),
                                     store::all_time.from, store::all_time.to);
    auto replay = recorded_camera(call).and_then(
        [&](const std::string& camera) { return archive::Replay::open(backend_.archive.catalog(), {camera, start}); });
    if (!replay) return call.exchange->respond(error_reply(replay.error()));
    if (!painter_for(call, *replay).hides())
      return call.exchange->respond(bytes_reply("video/mp4", replay->read(call.names.at("file"))));
    answer_by_masker(call, [*this, call, opened = std::move(*replay)](const std::stop_token&) {
      return bytes_reply("video/mp4", opened.read_masked(call.names.at("file"), painter_for(call, opened), masker_));
    });
  }

  void send_frame(const Call& call) const {
    constexpr int widest = 16384;
    constexpr int quality = 80;
    const auto width = whole_number(call.request(), "width", 16, widest, widest);
    if (!width) return call.exchange->respond(error_reply(width.error()));
    const auto frame = required_time(call.request().query, "time").and_then([&](UtcTime time) {
      return recorded_camera(call).and_then(
          [&](const std::string& camera) { return masked_still(camera, time, archive::Precision::keyframe); });
    });
    call.exchange->respond(bytes_reply("image/jpeg", frame.transform([&](const media::Frame& found) {
      const media::Size size = media::fit_within(found.size(), {*width, widest});
      return media::encode_jpeg(media::to_image(found, found.bounds(), size), quality);
    })));
  }

  void send_thumbnail(const Call& call) const {
    const auto id = parse_integer(call.names.at("id"));
    if (!id) return call.exchange->respond(error_reply(404, "an event's id is a number"));
    const auto event = backend_.database.event(*id);
    if (!event) return call.exchange->respond(error_reply(event.error()));
    if (!call.rights().sees(event->camera)) return call.exchange->respond(not_your_camera());
    auto stored = backend_.database.thumbnail(*id);
    if (!stored) return call.exchange->respond(error_reply(stored.error()));
    const auto masks = backend_.fleet.masks(event->camera, {event->time, event->time + UtcTime::duration(1)});
    if (auto masked = camera::mask_thumbnail(std::move(*stored), *event, masks))
      return call.exchange->respond({200, "image/jpeg", std::move(*masked)});
    answer_by_masker(call, [*this, shown = *event](const std::stop_token& stop) {
      return Response{200, "image/jpeg", thumbnail_from_footage(shown, stop)};
    });
  }

 private:
  media::Painter painter_for(const Call& call, const archive::Replay& replay) const {
    return vision::painter_of(backend_.fleet.masks(call.names.at("id"), replay.pictured()));
  }

  Result<media::Frame> masked_still(const std::string& camera, UtcTime time, archive::Precision precision,
                                    const std::stop_token& stop = {}) const {
    backend_.archive.flush(camera, {time, time + UtcTime::duration(1)});
    const auto still = archive::find_still(backend_.archive.catalog(), camera, time, precision, stop);
    return still.transform([&](const archive::Still& found) {
      const TimeRange range{std::min(found.time, time), std::max(found.time, time) + UtcTime::duration(1)};
      return vision::paint_out(found.frame, backend_.fleet.masks(camera, range));
    });
  }

  /// All black if there is no footage.
  std::string thumbnail_from_footage(const store::Event& event, const std::stop_token& stop) const {
    const auto frame = masked_still(event.camera, event.time, archive::Precision::picture, stop);
    if (!frame || !event.track) return camera::make_thumbnail(frame.value_or(media::black_frame({96, 96})));
    const auto [left, top, width, height] = event.track->box;
    return camera::make_thumbnail(*frame, Box{left, top, width, height});
  }

  void answer_by_masker(const Call& call, std::move_only_function<Response(const std::stop_token&)> reply) const {
    if (const Result<> admitted = masker_.admit(); !admitted)
      return call.exchange->respond(error_reply(admitted.error()));
    masker_.post([exchange = call.exchange, reply = std::move(reply)](const std::stop_token& stop) mutable {
      bool succeeded = false;
      guarded(*exchange, [&] {
        Response response = reply(stop);
        succeeded = response.status == 200;
        exchange->respond(std::move(response));
      });
      return succeeded;
    });
  }

  const Backend backend_;
  archive::Masker& masker_;
};

}  // namespace

Result<std::string> recorded_camera(const Call& call) {
  const std::string& id = call.names.at("id");
  if (const auto fault = config::id_fault(id))
    return fail(Fault::not_found, "there is no such camera: an id {}", *fault);
  return id;
}

void add_past_picture_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& footage,
                             archive::Masker& masker) {
  const PastPictures pictures(backend, masker);
  const auto on = [&](sched::Executor& executor, auto send) {
    return [&executor, pictures, send](const Call& call) {
      executor.post([&pictures, send, call]() noexcept { guarded(*call.exchange, [&] { (pictures.*send)(call); }); });
    };
  };
  router.add("GET", "/api/v1/events/{id}/thumbnail.jpg", on(history, &PastPictures::send_thumbnail));
  router.add("GET", "/api/v1/cameras/{id}/frame.jpg", on(history, &PastPictures::send_frame));
  router.add("GET", "/api/v1/cameras/{id}/footage/{start}/{file}", on(footage, &PastPictures::send_footage));
}

}  // namespace watchword::server

#include "server/routes/history/past_pictures.hpp"

#include "archive/clips/excerpt.hpp"
#include "archive/clips/replay.hpp"
#include "base/number.hpp"
#include "camera/analysis/thumbnail.hpp"
#include "config/field.hpp"
#include "media/convert.hpp"
#include "server/http/replies.hpp"
#include "server/routes/picture_width.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

struct FrameQuery {
  UtcTime time;
  int width = widest_picture;
};

void read_frame_query(Input& in, FrameQuery& query) {
  read_width(in, query.width);
  in.query("time", query.time, {.required = true});
}

void read_event_id(Input& in, std::int64_t& id) { in.read(Place::path, "id", id); }

struct VisitPictureQuery {
  std::int64_t id = 0;
  bool full = false;
};

void read_visit_picture_query(Input& in, VisitPictureQuery& query) {
  read_event_id(in, query.id);
  in.query("full", query.full, {"1 takes it from the recorded main stream, at its full size"});
}

class PastPictures {
 public:
  PastPictures(const Records& records, archive::Masker& masker) : records_(records), masker_(masker) {}

  void send_footage(const Call& call) const {
    const UtcTime start = std::clamp(from_epoch_ms(parse_integer(call.names.at("start")).value_or(0)),
                                     store::all_time.from, store::all_time.to);
    auto replay = recorded_camera(call).and_then(
        [&](const std::string& camera) { return archive::Replay::open(records_.archive.catalog(), {camera, start}); });
    if (!replay) return call.exchange->respond(error_reply(replay.error()));
    if (!painter_for(call, *replay).hides())
      return call.exchange->respond(bytes_reply("video/mp4", replay->read(call.names.at("file"))));
    answer_by_masker(call, [*this, call, opened = std::move(*replay)](const std::stop_token&) {
      return bytes_reply("video/mp4", opened.read_masked(call.names.at("file"), painter_for(call, opened), masker_));
    });
  }

  Result<std::string> frame(const Call& call, const FrameQuery& query) const {
    constexpr int quality = 80;
    return recorded_camera(call)
        .and_then(
            [&](const std::string& camera) { return masked_still(camera, query.time, archive::Precision::keyframe); })
        .transform([&](const media::Frame& found) {
          const media::Size size = media::fit_within(found.size(), {query.width, widest_picture});
          return media::encode_jpeg(media::to_image(found, found.bounds(), size), quality);
        });
  }

  void send_thumbnail(const Call& call, std::int64_t id) const {
    const auto event = visible_event(records_, call, id);
    if (!event) return call.exchange->respond(error_reply(event.error()));
    auto stored = records_.database.thumbnail(id);
    if (!stored) return call.exchange->respond(error_reply(stored.error()));
    const auto masks = records_.fleet.masks(event->camera, {event->time, event->time + UtcTime::duration(1)});
    if (auto masked = camera::mask_thumbnail(std::move(*stored), *event, masks))
      return call.exchange->respond({200, "image/jpeg", std::move(*masked)});
    answer_by_masker(call, [*this, shown = *event](const std::stop_token& stop) {
      return Response{200, "image/jpeg", thumbnail_from_footage(shown, stop)};
    });
  }

  /// The stored frame, or else that moment of the footage, or else the thumbnail of whoever came.
  void send_visit_picture(const Call& call, const VisitPictureQuery& query) const {
    const std::int64_t id = query.id;
    const auto visit = visible_visit(records_, call, id);
    auto stored = visit.and_then([&](const events::Visit&) { return store::Visits(records_.database).picture(id); });
    if (!stored) return call.exchange->respond(error_reply(stored.error()));
    const UtcTime time = visit->picture.time;
    if (query.full) return send_whole_frame(call, visit->camera, time);
    const auto masks = records_.fleet.masks(visit->camera, {time, time + UtcTime::duration(1)});
    if (auto masked = stored->empty() ? std::nullopt : camera::mask_thumbnail(std::move(*stored), {}, masks))
      return call.exchange->respond({200, "image/jpeg", std::move(*masked)});
    answer_by_masker(call, [*this, shown = *visit, time](const std::stop_token& stop) {
      const auto frame = masked_still(shown.camera, time, archive::Precision::picture, stop);
      return bytes_reply("image/jpeg", frame ? camera::make_portrait(*frame, time)->jpeg : stand_in_for(shown));
    });
  }

 private:
  void send_whole_frame(const Call& call, const std::string& camera, UtcTime time) const {
    constexpr int quality = 90;
    answer_by_masker(call, [*this, camera, time](const std::stop_token& stop) {
      return bytes_reply(
          "image/jpeg",
          masked_still(camera, time, archive::Precision::picture, stop).transform([](const media::Frame& frame) {
            return media::encode_jpeg(media::to_image(frame, frame.bounds(), frame.size()), quality);
          }));
    });
  }

  Result<std::string> stand_in_for(const events::Visit& visit) const {
    const auto event = records_.database.event(visit.picture.event);
    auto stored = records_.database.thumbnail(visit.picture.event);
    if (event && stored) {
      const auto masks = records_.fleet.masks(event->camera, {event->time, event->time + UtcTime::duration(1)});
      if (auto masked = camera::mask_thumbnail(std::move(*stored), *event, masks)) return std::move(*masked);
    }
    return fail(Fault::not_found, "there is no picture or footage of visit {}", visit.id);
  }

  media::Painter painter_for(const Call& call, const archive::Replay& replay) const {
    return vision::painter_of(records_.fleet.masks(call.id(), replay.pictured()));
  }

  Result<media::Frame> masked_still(const std::string& camera, UtcTime time, archive::Precision precision,
                                    const std::stop_token& stop = {}) const {
    records_.archive.flush(camera, {time, time + UtcTime::duration(1)});
    const auto still = archive::find_still(records_.archive.catalog(), camera, time, precision, stop);
    return still.transform([&](const archive::Still& found) {
      const TimeRange range{std::min(found.time, time), std::max(found.time, time) + UtcTime::duration(1)};
      return vision::paint_out(found.frame, records_.fleet.masks(camera, range));
    });
  }

  /// All black if there is no footage.
  std::string thumbnail_from_footage(const events::Event& event, const std::stop_token& stop) const {
    const auto frame = masked_still(event.camera, event.time, archive::Precision::picture, stop);
    if (!frame || !event.track) return camera::make_thumbnail(frame.value_or(media::black_frame({96, 96})));
    return camera::make_thumbnail(*frame, event.track->box);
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

  const Records records_;
  archive::Masker& masker_;
};

}  // namespace

Result<std::string> recorded_camera(const Call& call) {
  const std::string& id = call.id();
  if (const auto fault = config::id_fault(id))
    return fail(Fault::not_found, "there is no such camera: an id {}", *fault);
  return id;
}

Result<events::Event> visible_event(const Records& records, const Call& call, std::int64_t id) {
  auto event = records.database.event(id);
  return event && !call.rights().sees(event->camera) ? not_your_camera() : event;
}

Result<events::Visit> visible_visit(const Records& records, const Call& call, std::int64_t id) {
  return store::Visits(records.database).find_one(id).and_then([&](store::VisitPage page) -> Result<events::Visit> {
    if (!call.rights().sees(page.visits.front().camera)) return not_your_camera();
    return std::move(page.visits.front());
  });
}

void add_past_picture_routes(Router& router, const Records& records, archive::Masker& masker) {
  const PastPictures pictures(records, masker);
  router.add(
      {"GET", "/api/v1/events/{id}/thumbnail.jpg", Right::login, On::database, "getThumbnail", "An event's picture"},
      read_event_id, std::bind_front(&PastPictures::send_thumbnail, pictures), bytes_of("image/jpeg"));
  router.add(
      {"GET", "/api/v1/visits/{id}/picture.jpg", Right::login, On::database, "getVisitPicture", "A visit's best frame"},
      read_visit_picture_query, std::bind_front(&PastPictures::send_visit_picture, pictures), bytes_of("image/jpeg"));
  router.add({"GET", "/api/v1/cameras/{id}/frame.jpg", Right::camera_viewer, On::database, "getFrame",
              "The recorded keyframe at or before a time"},
             read_frame_query, std::bind_front(&PastPictures::frame, pictures), bytes_of("image/jpeg"));
  router.add({"GET", "/api/v1/cameras/{id}/footage/{start}/{file}", Right::camera_viewer, On::disk, "getClipSegment",
              "A header or segment that the playlist names"},
             std::bind_front(&PastPictures::send_footage, pictures), bytes_of("video/mp4"));
}

}  // namespace watchword::server

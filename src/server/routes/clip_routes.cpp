#include "archive/clips/replay.hpp"
#include "base/number.hpp"
#include "base/url.hpp"
#include "sched/cores.hpp"
#include "server/routes/clip_cache.hpp"
#include "server/routes/clip_captions.hpp"
#include "server/routes/pictures/past_pictures.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/rights.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/time_fields.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

struct Excerpt {
  std::string camera;
  TimeRange range;

  std::string name() const { return formatted("{} {} {}", to_epoch_ms(range.from), to_epoch_ms(range.to), camera); }
};

Result<Excerpt> camera_excerpt(const Backend& /*backend*/, const Call& call) {
  return recorded_camera(call).and_then([&](const std::string& camera) {
    return time_range(call.request().query).transform([&](TimeRange range) { return Excerpt{camera, range}; });
  });
}

/// A removed camera keeps those that it had.
config::Recording recording_settings(const camera::Fleet& fleet, const std::string& id) {
  if (const auto snapshot = fleet.snapshot(); const config::Camera* camera = snapshot->configuration.find_camera(id))
    return camera->recording;
  return fleet.removed()[id].recording;
}

Result<Excerpt> event_excerpt(const Backend& backend, const Call& call) {
  const auto id = parse_integer(call.names.at("id"));
  if (!id) return fail(Fault::not_found, "an event's id is a number");
  return backend.database.event(*id).transform([&](const store::Event& event) {
    const config::Recording rolls = recording_settings(backend.fleet, event.camera);
    const auto margin = [](Duration roll) {
      return std::chrono::ceil<UtcTime::duration>(std::max<Duration>(roll, std::chrono::seconds(1)));
    };
    // A camera is called offline some time after its last picture.
    const auto lead = event.type == "camera.offline" ? archive::offline_lead : std::chrono::seconds();
    return Excerpt{event.camera, {event.time - lead - margin(rolls.pre_roll), event.end() + margin(rolls.post_roll)}};
  });
}

std::string attachment(const Excerpt& excerpt, const archive::Clip& clip, std::string_view extension) {
  std::string time = format_rfc3339(clip.start()).substr(0, 19);
  std::ranges::replace(time, ':', '-');
  return formatted("attachment; filename*=UTF-8''{}-{}Z.{}", percent_encode(excerpt.camera), time, extension);
}

class ClipServer {
 public:
  ClipServer(const Backend& backend, sched::Executor& footage)
      : backend_(backend),
        masker_(std::max(2, sched::usable_cores() / 2), backend.masking),
        bodies_(backend.fleet, footage, masker_) {}

  archive::Masker& masker() { return masker_; }

  Result<Response> video(const Request& request, const Excerpt& excerpt) {
    const std::string asked = field(request.headers, "range");
    const std::string validator = field(request.headers, "if-range");
    const std::string fingerprint = validator.size() > 2 ? validator.substr(1, validator.size() - 2) : "";
    const bool continues = !asked.empty() && (!validator.empty() || !asked.starts_with("bytes=0-"));
    const ClipCache::Kept kept = continues ? cache_.find(excerpt.name(), fingerprint) : nullptr;
    const bool current = kept && kept->is_current(backend_.fleet);
    return (current ? kept : make(excerpt)).transform([&](const ClipCache::Kept& clip) {
      const std::string tag = formatted("\"{}\"", clip->fingerprint());
      const auto part = validator.empty() || validator == tag ? parse_byte_range(asked, clip->size()) : std::nullopt;
      if (part && part->count == 0) {
        Response refusal = error_reply(416, formatted("the clip has only {} bytes", clip->size()));
        refusal.headers["Content-Range"] = formatted("bytes */{}", clip->size());
        return refusal;
      }
      Response response{part ? 206 : 200, "video/mp4"};
      response.headers = {{"Accept-Ranges", "bytes"},
                          {"ETag", tag},
                          {"X-Clip-Start", format_rfc3339(clip->recorded->start())},
                          {"X-Clip-Duration", formatted("{:.3f}", to_seconds(clip->recorded->length()))}};
      if (part)
        response.headers["Content-Range"] =
            formatted("bytes {}-{}/{}", part->first, part->first + part->count - 1, clip->size());
      if (wants_download(request))
        response.headers["Content-Disposition"] = attachment(excerpt, *clip->recorded, "mp4");
      auto body = bodies_.open(clip, part.value_or(ByteRange{0, clip->size()}));
      if (!body) return error_reply(body.error());
      response.long_body = std::move(*body);
      return response;
    });
  }

  Result<Response> captions(const Request& request, const Excerpt& excerpt) {
    const ClipCache::Kept kept = cache_.find(excerpt.name(), "");
    return (kept ? kept : make(excerpt)).and_then([&](const ClipCache::Kept& clip) {
      return clip_captions(backend_.database, excerpt.camera, excerpt.range, *clip->recorded)
          .transform([&](std::string text) {
            Response response{200, "text/vtt; charset=utf-8", std::move(text)};
            if (wants_download(request))
              response.headers["Content-Disposition"] = attachment(excerpt, *clip->recorded, "vtt");
            return response;
          });
    });
  }

 private:
  static bool wants_download(const Request& request) { return field(request.query, "download") == "1"; }

  Result<ClipCache::Kept> make(const Excerpt& excerpt) {
    if (!cache_.has_room()) return fail(Fault::overloaded, "too many long clips are being sent; try again soon");
    return ServedClip::make(backend_, excerpt.camera, excerpt.range).transform([&](ServedClip clip) {
      return cache_.keep(excerpt.name(), std::move(clip));
    });
  }

  const Backend backend_;
  ClipCache cache_;
  archive::Masker masker_;
  ClipBodies bodies_;
};

Response replay_playlist(const Backend& backend, const Call& call) {
  const auto playlist = camera_excerpt(backend, call).and_then([&](const Excerpt& excerpt) {
    backend.archive.flush(excerpt.camera, excerpt.range);
    return archive::replay_playlist(backend.archive.catalog(), excerpt.camera, excerpt.range, [&](TimeRange range) {
      return vision::painter_of(backend.fleet.masks(excerpt.camera, range));
    });
  });
  return bytes_reply("application/vnd.apple.mpegurl", playlist);
}

}  // namespace

void add_clip_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& footage) {
  const auto server = std::make_shared<ClipServer>(backend, footage);
  const auto serving = [&](auto find, auto serve) -> Router::Reply {
    return [=](const Call& call) {
      const Result<Excerpt> excerpt = find(backend, call);
      if (excerpt && !call.rights().sees(excerpt->camera)) return not_your_camera();
      return reply_or_error(excerpt.and_then(std::bind_front(serve, server, std::cref(call.request()))));
    };
  };
  router.reply_on(history, "GET", "/api/v1/cameras/{id}/clip.mp4", serving(camera_excerpt, &ClipServer::video));
  router.reply_on(history, "GET", "/api/v1/cameras/{id}/clip.vtt", serving(camera_excerpt, &ClipServer::captions));
  router.reply_on(history, "GET", "/api/v1/events/{id}/clip.mp4", serving(event_excerpt, &ClipServer::video));
  router.reply_on(history, "GET", "/api/v1/events/{id}/clip.vtt", serving(event_excerpt, &ClipServer::captions));
  router.reply_on(history, "GET", "/api/v1/cameras/{id}/clip.m3u8", std::bind_front(replay_playlist, backend));
  add_past_picture_routes(router, backend, history, footage, server->masker());
}

}  // namespace watchword::server

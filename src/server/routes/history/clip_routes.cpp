#include "archive/clips/replay.hpp"
#include "base/url.hpp"
#include "sched/cores.hpp"
#include "server/http/replies.hpp"
#include "server/routes/history/clip_cache.hpp"
#include "server/routes/history/clip_captions.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/routes.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

struct Excerpt {
  std::string camera;
  TimeRange range;

  std::int64_t visit = 0;  ///< Its range grows while it lasts, and a player that seeks must find the clip that it has.

  std::string name() const {
    if (visit != 0) return formatted("visit {}", visit);
    return formatted("{} {} {}", to_epoch_ms(range.from), to_epoch_ms(range.to), camera);
  }
};

struct ClipQuery {
  TimeRange range;
  std::optional<std::int64_t> event;
  std::optional<std::int64_t> visit;
  std::string download;
};

void read_range(Input& in, ClipQuery& query) { in.range(Place::query, query.range, true); }
void read_download(Input& in, ClipQuery& query) {
  in.query("download", query.download, {"1 names the reply as a file"});
}

void read_camera_clip(Input& in, ClipQuery& query) {
  read_range(in, query);
  read_download(in, query);
}

void read_event_clip(Input& in, ClipQuery& query) {
  in.read(Place::path, "id", query.event);
  read_download(in, query);
}

void read_visit_clip(Input& in, ClipQuery& query) {
  in.read(Place::path, "id", query.visit);
  read_download(in, query);
}

/// A removed camera keeps those that it had.
config::Recording recording_settings(const camera::Fleet& fleet, const std::string& id) {
  if (const auto snapshot = fleet.snapshot(); const config::Camera* camera = snapshot->configuration.find_camera(id))
    return camera->recording;
  return fleet.removed()[id].recording;
}

/// With the camera's pre-roll and post-roll.
Excerpt with_rolls(const Records& records, const std::string& camera, TimeRange range) {
  const config::Recording rolls = recording_settings(records.fleet, camera);
  const auto margin = [](Duration roll) {
    return std::chrono::ceil<UtcTime::duration>(std::max<Duration>(roll, std::chrono::seconds(1)));
  };
  return {camera, {range.from - margin(rolls.pre_roll), range.to + margin(rolls.post_roll)}};
}

Result<Excerpt> find_excerpt(const Records& records, const Call& call, const ClipQuery& query) {
  if (query.visit) {
    return visible_visit(records, call, *query.visit).transform([&](const events::Visit& visit) {
      Excerpt excerpt = with_rolls(records, visit.camera, {visit.start, visit.end});
      excerpt.visit = visit.id;
      return excerpt;
    });
  }
  if (!query.event)
    return recorded_camera(call).transform([&](const std::string& camera) { return Excerpt{camera, query.range}; });
  return visible_event(records, call, *query.event).transform([&](const events::Event& event) {
    // A camera is called offline some time after its last picture.
    const auto lead = event.type == events::Type::camera_offline ? archive::offline_lead : std::chrono::seconds();
    return with_rolls(records, event.camera, {event.time - lead, event.end()});
  });
}

std::string attachment(const Excerpt& excerpt, const archive::Clip& clip, std::string_view extension) {
  std::string time = format_rfc3339(clip.start()).substr(0, 19);
  std::ranges::replace(time, ':', '-');
  return formatted("attachment; filename*=UTF-8''{}-{}Z.{}", percent_encode(excerpt.camera), time, extension);
}

class ClipServer {
 public:
  ClipServer(const Records& records, sched::Executor& footage, std::shared_ptr<sched::Ledger> masking)
      : records_(records),
        masker_(std::max(2, sched::usable_cores() / 2), std::move(masking)),
        bodies_(records.fleet, footage, masker_) {}

  archive::Masker& masker() { return masker_; }

  Result<Response> video(const Call& call, const ClipQuery& query) {
    const auto found = find_excerpt(records_, call, query);
    if (!found) return std::unexpected(found.error());
    const Excerpt& excerpt = *found;
    return cache_.find_or_make(excerpt.name(), call.request(), records_.fleet, [&] { return make(excerpt); })
        .transform([&](const ClipCache::Kept& clip) {
          Response response = bodies_.reply(call.request(), clip);
          if (query.download == "1" && response.long_body.next)
            response.headers["Content-Disposition"] = attachment(excerpt, *clip->recorded, "mp4");
          return response;
        });
  }

  Result<Response> captions(const Call& call, const ClipQuery& query) {
    const auto found = find_excerpt(records_, call, query);
    if (!found) return std::unexpected(found.error());
    const Excerpt& excerpt = *found;
    const ClipCache::Kept kept = cache_.find(excerpt.name(), "");
    return (kept ? kept : cache_.make(excerpt.name(), [&] { return make(excerpt); }))
        .and_then([&](const ClipCache::Kept& clip) {
          return clip_captions(records_.database, excerpt.camera, excerpt.range, *clip->recorded)
              .transform([&](std::string text) {
                Response response{200, "text/vtt; charset=utf-8", std::move(text)};
                if (query.download == "1")
                  response.headers["Content-Disposition"] = attachment(excerpt, *clip->recorded, "vtt");
                return response;
              });
        });
  }

 private:
  Result<ServedClip> make(const Excerpt& excerpt) const {
    return ServedClip::make(records_, excerpt.camera, excerpt.range);
  }

  const Records records_;
  ClipCache cache_;
  archive::Masker masker_;
  ClipBodies bodies_;
};

Result<std::string> replay_playlist(const Records& records, const Call& call, const ClipQuery& query) {
  return find_excerpt(records, call, query).and_then([&](const Excerpt& excerpt) {
    records.archive.flush(excerpt.camera, excerpt.range);
    return archive::replay_playlist(records.archive.catalog(), excerpt.camera, excerpt.range, [&](TimeRange range) {
      return vision::painter_of(records.fleet.masks(excerpt.camera, range));
    });
  });
}

}  // namespace

void add_clip_routes(Router& router, const Records& records, std::shared_ptr<sched::Ledger> masking) {
  const auto server = std::make_shared<ClipServer>(records, router.workers(On::disk), std::move(masking));
  const auto video = std::bind_front(&ClipServer::video, server);
  const auto captions = std::bind_front(&ClipServer::captions, server);
  const Replies mp4{{{"video/mp4"}},
                    "An MP4, or the bytes of it that Range asks for. With privacy masks, it is fragmented H.264",
                    {{"X-Clip-Start", "What time zero shows"}, {"X-Clip-Duration", "How long it plays, in seconds"}}};
  const Replies vtt{{{"text/vtt"}}, "WebVTT, on the clock of the clip"};
  router.add({"GET",
              "/api/v1/cameras/{id}/clip.mp4",
              Right::camera_viewer,
              On::database,
              "getClip",
              "A recorded range; 404 without footage, 409 if the codec or rotation changes in it",
              {200, 206}},
             read_camera_clip, video, mp4);
  router.add({"GET", "/api/v1/cameras/{id}/clip.vtt", Right::camera_viewer, On::database, "getClipCaptions",
              "What was said in a recorded range"},
             read_camera_clip, captions, vtt);
  router.add({"GET",
              "/api/v1/events/{id}/clip.mp4",
              Right::login,
              On::database,
              "getEventClip",
              "An event's footage, with pre-roll and post-roll",
              {200, 206}},
             read_event_clip, video, mp4);
  router.add({"GET", "/api/v1/events/{id}/clip.vtt", Right::login, On::database, "getEventCaptions",
              "What was said in an event's footage"},
             read_event_clip, captions, vtt);
  router.add({"GET",
              "/api/v1/visits/{id}/clip.mp4",
              Right::login,
              On::database,
              "getVisitClip",
              "A visit's footage so far, with pre-roll and post-roll",
              {200, 206}},
             read_visit_clip, video, mp4);
  router.add({"GET", "/api/v1/visits/{id}/clip.vtt", Right::login, On::database, "getVisitCaptions",
              "What was said in a visit's footage"},
             read_visit_clip, captions, vtt);
  router.add({"GET", "/api/v1/cameras/{id}/clip.m3u8", Right::camera_viewer, On::database, "getClipPlaylist",
              "A recorded range as HLS"},
             read_range, std::bind_front(replay_playlist, records), bytes_of("application/vnd.apple.mpegurl"));
  add_past_picture_routes(router, records, server->masker());
}

}  // namespace watchword::server

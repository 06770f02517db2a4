#include "api/live_feed.hpp"

#include <nlohmann/json.hpp>

#include "api/replies.hpp"
#include "base/number.hpp"

namespace watchword::api {
namespace {

nlohmann::json describe_track(const vision::TrackView& track) {
  const vision::Box& box = track.box;
  return {{"id", track.id},
          {"label", track.label},
          {"score", rounded(track.score, 2)},
          {"box", {rounded(box.left, 4), rounded(box.top, 4), rounded(box.width, 4), rounded(box.height, 4)}},
          {"confirmed", track.confirmed}};
}

}  // namespace

void LiveFeed::subscribe(const std::shared_ptr<Outlet>& outlet, std::string camera) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(subscribers_, [](const Subscriber& subscriber) { return subscriber.outlet.expired(); });
  subscribers_.push_back({outlet, std::move(camera)});
}

void LiveFeed::publish_tracks(const std::string& camera, const camera::Observation& observation) {
  publish(camera, "tracks/" + camera, [&] {
    auto tracks = nlohmann::json::array();
    std::ranges::transform(observation.tracks, std::back_inserter(tracks), describe_track);
    return nlohmann::json{{"kind", "tracks"},
                          {"camera", camera},
                          {"time", format_rfc3339(to_utc(observation.time))},
                          {"media_time", rounded(to_seconds(observation.time), 3)},
                          {"motion", observation.motion},
                          {"tracks", tracks}};
  });
}

void LiveFeed::publish_event(const store::Event& event) {
  publish(event.camera, "", [&] { return nlohmann::json{{"kind", "event"}, {"event", store::to_json(event)}}; });
}

void LiveFeed::publish_cameras_changed() {
  publish("", "cameras", [] { return nlohmann::json{{"kind", "cameras"}}; });
}

void LiveFeed::publish(const std::string& camera, const std::string& topic,
                       const std::function<nlohmann::json()>& make) {
  std::vector<std::shared_ptr<Outlet>> outlets;
  std::unique_lock lock(mutex_);
  for (const Subscriber& subscriber : subscribers_) {
    if (!camera.empty() && !subscriber.camera.empty() && camera != subscriber.camera) continue;
    if (auto outlet = subscriber.outlet.lock()) outlets.push_back(std::move(outlet));
  }
  lock.unlock();
  if (outlets.empty()) return;
  const auto message = std::make_shared<std::string>(json_text(make()));
  for (const auto& outlet : outlets) outlet->send(message, topic);
}

}  // namespace watchword::api

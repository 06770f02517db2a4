#include "api/live_feed.hpp"

#include <nlohmann/json.hpp>

#include "api/pictures/tuning.hpp"
#include "api/replies.hpp"
#include "base/number.hpp"

namespace watchword::api {
namespace {

nlohmann::json describe_observation(const std::string& camera, const camera::Observation& observation) {
  auto tracks = nlohmann::json::array();
  std::ranges::transform(observation.tracks, std::back_inserter(tracks), describe_track);
  return {{"kind", "tracks"},
          {"camera", camera},
          {"time", format_rfc3339(to_utc(observation.time))},
          {"media_time", rounded(to_seconds(observation.time), 3)},
          {"motion", observation.motion},
          {"tracks", tracks}};
}

}  // namespace

void LiveFeed::replay(Outlet& outlet, const std::vector<std::string>& cameras) {
  forget_old_tracks();
  for (const std::string& camera : cameras) {
    std::size_t room = Outlet::max_bytes / 2 / cameras.size();
    std::deque<Outlet::Message> messages;
    for (History history = history_of(camera); !history.empty(); history.pop_back()) {
      auto message = std::make_shared<std::string>(json_text(describe_observation(camera, *history.back())));
      if (message->size() > room) break;
      room -= message->size();
      messages.push_front(std::move(message));
    }
    // With no topic, one does not replace another.
    for (Outlet::Message& message : messages) outlet.send(std::move(message));
  }
}

void LiveFeed::subscribe(const std::shared_ptr<Outlet>& outlet, std::string camera, access::Rights rights,
                         bool tuning) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(subscribers_, [](const Subscriber& subscriber) { return subscriber.outlet.expired(); });
  subscribers_.push_back({outlet, std::move(camera), std::move(rights), tuning});
}

void LiveFeed::publish_tracks(const std::string& camera, const camera::Observation& observation) {
  auto kept = std::make_shared<const camera::Observation>(observation.time, observation.motion, observation.tracks);
  {
    const std::scoped_lock lock(mutex_);
    History& history = histories_[camera];
    history.push_back(std::move(kept));
    while (history.size() > history_frames || history.front()->time < observation.time - history_age) {
      history.pop_front();
    }
  }
  publish(camera, "tracks/" + camera, [&] { return describe_observation(camera, observation); });
  if (!observation.insight) return;
  publish(camera, "tuning/" + camera, [&] { return describe_insight(camera, observation); }, true);
}

void LiveFeed::publish_event(const store::Event& event) {
  publish(event.camera, "", [&] { return nlohmann::json{{"kind", "event"}, {"event", store::to_json(event)}}; });
}

void LiveFeed::publish_caption(const std::string& camera, const std::string& text, bool final) {
  publish(camera, "caption/" + camera,
          [&] { return nlohmann::json{{"kind", "caption"}, {"camera", camera}, {"text", text}, {"final", final}}; });
}

void LiveFeed::publish_cameras_changed() {
  forget_old_tracks();
  publish("", "cameras", [] { return nlohmann::json{{"kind", "cameras"}}; });
}

LiveFeed::History LiveFeed::history_of(const std::string& camera) {
  const std::scoped_lock lock(mutex_);
  const auto found = histories_.find(camera);
  return found == histories_.end() ? History() : found->second;
}

void LiveFeed::forget_old_tracks() {
  const MediaTime oldest = to_media_time(mono_now()) - history_age;
  const std::scoped_lock lock(mutex_);
  std::erase_if(histories_, [&](const auto& entry) { return entry.second.back()->time < oldest; });
}

std::vector<std::shared_ptr<Outlet>> LiveFeed::outlets_of(const std::string& camera, bool tuning) {
  std::vector<std::shared_ptr<Outlet>> outlets;
  const std::scoped_lock lock(mutex_);
  for (const Subscriber& subscriber : subscribers_) {
    if (!camera.empty() && !subscriber.camera.empty() && camera != subscriber.camera) continue;
    if ((!camera.empty() && !subscriber.rights.sees(camera)) || (tuning && !subscriber.tuning)) continue;
    if (auto outlet = subscriber.outlet.lock()) outlets.push_back(std::move(outlet));
  }
  return outlets;
}

void LiveFeed::publish(const std::string& camera, const std::string& topic, const std::function<nlohmann::json()>& make,
                       bool tuning) {
  const auto outlets = outlets_of(camera, tuning);
  if (outlets.empty()) return;
  const auto message = std::make_shared<std::string>(json_text(make()));
  for (const auto& outlet : outlets) outlet->send(message, topic);
}

}  // namespace watchword::api

#include "server/routes/live_feed.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "server/routes/pictures/tuning.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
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

void LiveFeed::replay(SendQueue& queue, const std::vector<std::string>& cameras) {
  forget_old_tracks();
  for (const std::string& camera : cameras) {
    std::size_t room = SendQueue::max_bytes / 2 / cameras.size();
    std::deque<SendQueue::Message> messages;
    for (History history = history_of(camera); !history.empty(); history.pop_back()) {
      auto message = std::make_shared<std::string>(json_text(describe_observation(camera, *history.back())));
      if (message->size() > room) break;
      room -= message->size();
      messages.push_front(std::move(message));
    }
    // With no topic, one does not replace another.
    for (SendQueue::Message& message : messages) queue.send(std::move(message));
  }
}

void LiveFeed::subscribe(const std::shared_ptr<SendQueue>& queue, std::string camera, access::Rights rights,
                         bool tuning) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(subscribers_, [](const Subscriber& subscriber) { return subscriber.queue.expired(); });
  subscribers_.push_back({queue, std::move(camera), std::move(rights), tuning});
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

std::vector<std::shared_ptr<SendQueue>> LiveFeed::queues_of(const std::string& camera, bool tuning) {
  std::vector<std::shared_ptr<SendQueue>> queues;
  const std::scoped_lock lock(mutex_);
  for (const Subscriber& subscriber : subscribers_) {
    if (!camera.empty() && !subscriber.camera.empty() && camera != subscriber.camera) continue;
    if ((!camera.empty() && !subscriber.rights.sees(camera)) || (tuning && !subscriber.tuning)) continue;
    if (auto queue = subscriber.queue.lock()) queues.push_back(std::move(queue));
  }
  return queues;
}

void LiveFeed::publish(const std::string& camera, const std::string& topic, const std::function<nlohmann::json()>& make,
                       bool tuning) {
  const auto queues = queues_of(camera, tuning);
  if (queues.empty()) return;
  const auto message = std::make_shared<std::string>(json_text(make()));
  for (const auto& queue : queues) queue->send(message, topic);
}

}  // namespace watchword::server

#include "server/routes/cameras/live_feed.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "events/describe.hpp"
#include "server/routes/cameras/tuning.hpp"
#include "server/routes/relay.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

struct Caption {
  std::string camera;
  std::string text;
  bool final = false;
};

void describe_observation(JsonObject& out, const CameraFrame& frame) {
  out.add("kind", Choice{"tracks"});
  add_moment(out, frame);
  out.add("motion", frame.observation.motion);
  out.add("tracks", frame.observation.tracks, events::describe_track_view);
}

void describe_news(JsonObject& out, const events::Event& event) {
  out.add("kind", Choice{"event"});
  out.add("event", event, events::describe_event);
}

void describe_visit_news(JsonObject& out, const events::Visit& visit) {
  out.add("kind", Choice{"visit"});
  out.add("visit", visit, events::describe_visit);
}

void describe_mode_change(JsonObject& out, const std::monostate& /*nothing*/) { out.add("kind", Choice{"mode"}); }

void describe_caption(JsonObject& out, const Caption& caption) {
  out.add("kind", Choice{"caption"});
  out.add("camera", caption.camera);
  out.add("text", caption.text);
  out.add("final", caption.final);
}

void describe_change(JsonObject& out, const std::monostate& /*nothing*/) { out.add("kind", Choice{"cameras"}); }

void read_live_query(Input& in, LiveQuery& query) {
  in.query("camera", query.camera, {"Default: all"});
  in.query("history", query.history, {.about = "1 first replays up to 10 s of tracks", .least = 0, .most = 1});
  in.query("tuning", query.tuning, {.about = "1 adds what the analysis sees, for an admin", .least = 0, .most = 1});
}

void follow_live(const camera::Fleet& fleet, LiveFeed& feed, Relay* relay, const Call& call, const LiveQuery& query) {
  const bool for_node = call.request().from_node;
  if (!call.request().wants_websocket && !for_node)
    return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  if (query.tuning == 1 && !call.rights().is_admin())
    return call.exchange->respond(error_reply(403, "tuning needs an admin"));
  const auto queue = for_node ? call.exchange->stream({200, "text/plain"}) : call.exchange->accept_websocket();
  if (for_node) queue->send_as_lines();
  if (query.history == 1) {
    std::vector<std::string> ids;
    for (const auto snapshot = fleet.snapshot(); const auto& camera : snapshot->cameras) {
      if (query.camera.empty() ? call.rights().sees(camera->id()) : camera->id() == query.camera)
        ids.push_back(camera->id());
    }
    feed.replay(*queue, ids);
  }
  feed.subscribe(queue, query.camera, call.rights(), query.tuning == 1);
  if (relay != nullptr && !for_node) relay->follow(queue, call.rights(), query);
}

}  // namespace

void add_live_route(Router& router, const camera::Fleet& fleet, LiveFeed& feed, Relay* relay) {
  router.add({"GET",
              "/api/v1/live",
              Right::login,
              On::network,
              "followLive",
              "A WebSocket of tracks, events, visits, captions and changes",
              {101}},
             read_live_query, std::bind_front(follow_live, std::cref(fleet), std::ref(feed), relay),
             messages("LiveMessage", describe_observation, describe_news, describe_visit_news, describe_change,
                      describe_mode_change, describe_caption, describe_insight));
}

void add_moment(JsonObject& out, const CameraFrame& frame) {
  out.add("camera", frame.camera);
  out.add("time", to_utc(frame.observation.time));
  out.add("media_time", rounded(to_seconds(frame.observation.time), 3));
}

void LiveFeed::replay(SendQueue& queue, const std::vector<std::string>& cameras) {
  forget_old_tracks();
  for (const std::string& camera : cameras) {
    std::size_t room = SendQueue::max_bytes / 2 / cameras.size();
    std::deque<SendQueue::Message> messages;
    for (History history = history_of(camera); !history.empty(); history.pop_back()) {
      auto message =
          std::make_shared<std::string>(json_text(to_json(CameraFrame{camera, *history.back()}, describe_observation)));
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
  publish(camera, "tracks/" + camera, [&] { return to_json(CameraFrame{camera, observation}, describe_observation); });
  if (!observation.insight) return;
  publish(
      camera, "tuning/" + camera, [&] { return to_json(CameraFrame{camera, observation}, describe_insight); }, true);
}

void LiveFeed::publish_event(const events::Event& event) {
  publish(event.camera, "", [&] { return to_json(event, describe_news); });
}

void LiveFeed::publish_visit(const events::Visit& visit) {
  publish(visit.camera, "", [&] { return to_json(visit, describe_visit_news); });
}

void LiveFeed::publish_mode_changed() {
  publish("", "mode", [] { return to_json(std::monostate(), describe_mode_change); });
}

void LiveFeed::publish_caption(const std::string& camera, const std::string& text, bool final) {
  publish(camera, "caption/" + camera, [&] { return to_json(Caption{camera, text, final}, describe_caption); });
}

void LiveFeed::publish_cameras_changed() {
  forget_old_tracks();
  publish("", "cameras", [] { return to_json(std::monostate(), describe_change); });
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

void LiveFeed::publish(const std::string& camera, const std::string& topic, const std::function<Json()>& make,
                       bool tuning) {
  const auto queues = queues_of(camera, tuning);
  if (queues.empty()) return;
  const auto message = std::make_shared<std::string>(json_text(make()));
  for (const auto& queue : queues) queue->send(message, topic);
}

}  // namespace watchword::server

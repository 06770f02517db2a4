#include "alerts/mqtt/bridge.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "camera/analysis/thumbnail.hpp"

namespace watchword::alerts {

Bridge::Bridge(config::SettingsStore& store, camera::Fleet& fleet, review::ModeService& modes,
               const store::Database& database)
    : store_(store),
      fleet_(fleet),
      modes_(modes),
      database_(database),
      commands_(switching_, [this](const Command& command, std::stop_token) { return obey(command); }) {}

void Bridge::configure(const camera::Fleet::Snapshot& snapshot, const Sender& sender) {
  const config::Configuration& configuration = snapshot.configuration;
  std::erase_if(tallies_, [&](const auto& entry) { return configuration.find_camera(entry.first) == nullptr; });
  std::erase_if(last_visits_, [&](const auto& entry) { return configuration.find_camera(entry.first) == nullptr; });
  for (const config::Camera& camera : configuration.cameras()) {
    tallies_[camera.id].keep_lines([&](const std::string& line) {
      return std::ranges::contains(camera.analysis.vision.lines, line, &config::Line::name);
    });
  }

  const auto& settings = configuration.alerts().mqtt;
  const auto layout = settings ? std::make_shared<const Layout>(configuration, sender) : nullptr;
  if (settings != settings_) disconnect(!layout || (layout_ && layout->topics != layout_->topics));
  if (settings != settings_) masks_.clear();
  settings_ = settings;
  {
    const std::scoped_lock lock(mutex_);
    layout_ = layout;
  }
  if (!layout) return;
  if (!queue_) queue_ = std::make_shared<PublishQueue>(ledger_);
  queue_->own(layout->retained);
  for (const auto& [topic, payload] : layout->fixed) queue_->set_state(topic, payload);
  for (const config::Camera& camera : configuration.cameras()) show_gauges(camera.id);
  withdraw_unmasked_pictures(configuration);
  show_states(snapshot);
  if (!client_) connect(*settings);
}

void Bridge::connect(const config::Mqtt& settings) {
  const Topics& topics = layout_->topics;
  const std::string birth = topics.discovery + "/status";
  const auto receive = [this, birth, queue = queue_](const std::string& topic, std::string_view payload) {
    constexpr std::size_t longest_command = 256;
    if (topic == birth && payload == "online") queue->resend_states();
    if (!topic.ends_with("/set")) return;
    commands_.offer({topic, std::string(payload.substr(0, longest_command))}, 0, [](const sched::Backlog& backlog) {
      return backlog.count < most_commands ? sched::Admission::append : sched::Admission::refuse;
    });
  };
  BrokerClient::Options options{.settings = settings,
                                .client_id = topics.id,
                                .will_topic = topics.status(),
                                .swept = {topics.base + "/cameras/#", topics.base + "/rules/#",
                                          topics.discovery + "/+/" + topics.id + "/+/config"},
                                .receive = receive};
  if (settings.discovery) options.subscriptions.push_back(birth);
  if (settings.switches) {
    for (const char* filter : {"/+/+/+/set", "/+/set"}) options.subscriptions.push_back(topics.base + filter);
  }
  auto client = std::make_unique<BrokerClient>(std::move(options), queue_);
  const std::scoped_lock lock(mutex_);
  client_ = std::move(client);
}

/// What waits is kept for the next connection, unless its topics go `for_good`.
void Bridge::disconnect(bool for_good) {
  if (!client_) return;
  for_good ? queue_->own({}) : queue_->set_state(layout_->topics.status(), "offline");
  std::unique_lock lock(mutex_);
  auto ending = std::move(client_);
  lock.unlock();
  ending.reset();
  for_good ? queue_.reset() : queue_->connection_lost();
}

void Bridge::stop() {
  commands_.close();
  disconnect(false);
  queue_.reset();
}

void Bridge::show_states(const camera::Fleet::Snapshot& snapshot) {
  if (!queue_) return;
  const auto state = modes_.state();
  const auto show_snooze = [&](const std::string& camera) {
    // Home Assistant takes "None" for a time that is not known.
    queue_->set_state(layout_->topics.root(camera) + "/snooze",
                      state->snoozes.contains(camera) ? format_rfc3339(state->snoozes.at(camera)) : "None");
  };
  queue_->set_state(layout_->topics.base + "/mode", state->mode.name);
  storage_is_well_ = fleet_.storage_problems().empty();
  queue_->set_state(layout_->topics.base + "/storage", storage_is_well_ ? "ok" : "problem");
  show_snooze("");
  for (const auto& camera : snapshot.cameras) {
    show_snooze(camera->id());
    const bool online = camera->status().state == camera::State::online;
    queue_->set_state(layout_->topics.camera(camera->id()) + "/status", online ? "online" : "offline");
  }
}

void Bridge::publish(const events::Event& event, std::span<const std::string> rules, const Sender& sender) {
  const auto tally = tallies_.find(event.camera);
  if (tally != tallies_.end()) tally->second.add(event);
  if (!queue_) return;
  // States first, so that an automation which the news sets off finds them.
  show_gauges(event.camera);
  if (event.type == events::Type::object_start || !rules.empty()) show_pictures(event);
  const std::string root = layout_->topics.camera(event.camera);
  queue_->announce(root + "/events", json_text(describe_event(event, sender)));
}

void Bridge::publish(const events::Visit& visit, const Sender& sender) {
  if (!queue_) return;
  const std::string root = layout_->topics.camera(visit.camera);
  // An earlier visit may still get its words.
  UtcTime& last = last_visits_[visit.camera];
  last = std::max(last, visit.start);
  queue_->set_state(root + "/last_visit", format_rfc3339(last));
  queue_->announce(root + "/visits", json_text(describe_visit(visit, sender)));
}

void Bridge::publish_alert(const std::string& camera, const std::string& leaf, std::string payload, MonoTime since,
                           std::function<void()> acknowledged) {
  if (!queue_) return;
  queue_->announce(layout_->topics.root(camera) + "/" + leaf, std::move(payload), since, std::move(acknowledged));
}

void Bridge::show_gauges(const std::string& camera) {
  const auto gauges = layout_->gauges.find(camera);
  if (gauges == layout_->gauges.end()) return;
  for (const auto& [topic, read] : gauges->second) queue_->set_state(topic, read(tallies_.at(camera)));
}

/// The broker retains pictures, and would go on handing out one from before a mask was drawn.
void Bridge::withdraw_unmasked_pictures(const config::Configuration& configuration) {
  auto before = std::exchange(masks_, {});
  for (const config::Camera& camera : configuration.cameras()) {
    const auto& masks = masks_[camera.id] = camera.analysis.vision.privacy_masks;
    if (masks.empty() || masks == before[camera.id]) continue;
    for (const char* leaf : {"/snapshot", "/thumbnail"}) queue_->clear_state(layout_->topics.camera(camera.id) + leaf);
  }
}

void Bridge::show_pictures(const events::Event& event) {
  constexpr int snapshot_width = 1280;
  const std::string root = layout_->topics.camera(event.camera);
  if (event.track && event.has_thumbnail) {
    const auto masks = fleet_.masks(event.camera, {event.time, event.time + UtcTime::duration(1)});
    auto stored = database_.thumbnail(event.id);
    auto jpeg = stored ? camera::mask_thumbnail(std::move(*stored), event, masks) : std::nullopt;
    if (jpeg) queue_->set_state(root + "/thumbnail", std::move(*jpeg));
  }
  const auto camera = fleet_.snapshot()->find(event.camera);
  if (!camera) return;
  (*camera)->preview().watch(snapshot_width, [root, weak = std::weak_ptr(queue_)](const camera::Preview::Jpeg& jpeg) {
    if (const auto queue = weak.lock(); queue && jpeg) queue->set_state(root + "/snapshot", *jpeg);
    return false;
  });
}

sched::Verdict Bridge::obey(const Command& command) {
  std::unique_lock lock(mutex_);
  const auto layout = layout_;
  lock.unlock();
  // Clearing a retained command comes back as an empty one.
  if (command.payload.empty()) return sched::Verdict::stale;
  if (layout && layout->actions.contains(command.topic)) {
    const Result<> done = act(layout->actions.at(command.topic), trim(command.payload));
    if (!done) log::warning("MQTT command {}: {}", command.topic, done.error().message);
    return done ? sched::Verdict::completed : sched::Verdict::failed;
  }
  if (!layout || !layout->controls.contains(command.topic)) {
    log::warning("MQTT command {}: there is no such switch", command.topic);
    return sched::Verdict::failed;
  }
  const Control& control = layout->controls.at(command.topic);
  const auto changed = control.read(command.payload).and_then([&](const std::string& choice) {
    log::info("MQTT command {}: {}", command.topic, choice);
    return store_.change([&](const config::Configuration& now) { return control.change(now, choice); });
  });
  if (!changed) log::warning("MQTT command {}: {}", command.topic, changed.error().message);
  return changed ? sched::Verdict::completed : sched::Verdict::failed;
}

Result<> Bridge::act(const Layout::Action& action, std::string_view payload) {
  if (action.kind == Layout::Action::Kind::mode) return modes_.choose(std::string(payload));
  if (action.kind == Layout::Action::Kind::trigger)
    return fleet_.snapshot()->find(action.camera).and_then([&](const auto& camera) {
      return camera->trigger(payload);
    });
  const auto most = std::chrono::minutes(review::ModeService::longest_snooze).count();
  const char* const end = std::to_address(payload.end());
  double minutes = -1;
  if (std::from_chars(std::to_address(payload.begin()), end, minutes).ptr == end && minutes >= 0 &&
      minutes <= static_cast<double>(most))
    return modes_.snooze(action.camera, from_seconds(minutes * 60));
  return fail(Fault::invalid, "it takes a number of minutes from 0 to {}", most);
}

std::optional<BrokerStatus> Bridge::status() const {
  const std::scoped_lock lock(mutex_);
  return client_ ? std::optional(client_->status()) : std::nullopt;
}

}  // namespace watchword::alerts

#include "cluster/member.hpp"

#include <ranges>

#include "access/secrets.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"
#include "cluster/claims.hpp"

namespace watchword::cluster {
namespace {

using namespace std::chrono_literals;

const std::string node_key_setting = "node-key";
const std::string tls_secret_setting = "tls-secret";
const std::string holdings_setting = "holdings";

/// The next holder records from its first keyframe on.
constexpr auto overlap = 1s;

/// So that claims do not hold up the heartbeat.
constexpr auto claiming_time = 1s;

Result<std::string> shared_key(store::Database& database) {
  return database.setting(node_key_setting).and_then([&](const std::string& known) -> Result<std::string> {
    if (!known.empty()) return known;
    return database.update_setting(
        node_key_setting, [](const std::string& stored) { return stored.empty() ? access::random_text(32) : stored; });
  });
}

/// It is kept, since after a restart the others go by the last heartbeat's key until they have read the next.
NodeIdentity lasting_identity(store::Database& database) {
  std::string secret = database.local_setting(tls_secret_setting);
  if (secret.empty()) {
    secret = access::random_text(32);
    database.set_local_setting(tls_secret_setting, secret);
  }
  return NodeIdentity::from_secret(secret);
}

bool is_news(std::optional<double> cost, std::optional<double> stored) {
  return cost && (!stored || std::abs(*cost - *stored) > std::max(0.1 * *stored, 0.002));
}

}  // namespace

std::shared_ptr<Directory> open_directory(store::Database& database) {
  if (database.node().empty()) return nullptr;
  return std::make_shared<Directory>(database.node(), lasting_identity(database));
}

Member::Member(store::Database& database, std::shared_ptr<Directory> directory, camera::Fleet& fleet,
               const Reporter& reporter)
    : database_(database),
      nodes_(database),
      directory_(std::move(directory)),
      run_(access::random_text(8)),
      fleet_(fleet),
      reporter_(reporter) {
  beat();
  if (!joined_) resume_remembered();
  thread_ = std::jthread(std::bind_front(&Member::run, this));
}

void Member::wake() {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  woken_.notify_all();
}

void Member::announce_stop() {
  {
    const std::scoped_lock lock(mutex_);
    draining_ = true;
  }
  wake();
}

bool Member::has_handed_over() const {
  return fleet_.snapshot()->here.value_or(camera::Fleet::Ids()).empty() || !database_.problem().empty() ||
         !has_successor(*directory_->roster(), directory_->self());
}

void Member::leave() {
  thread_ = {};
  if (joined_ && database_.problem().empty()) std::ignore = send_heartbeat("stopped");
}

void Member::run(const std::stop_token& stop) {
  sched::named_thread("heartbeat")();
  // The pause gathers a burst of news into one heartbeat.
  for (MonoTime last = mono_now(); sleep_until(last + 200ms, stop); last = mono_now()) {
    std::unique_lock lock(mutex_);
    woken_.wait_until(lock, stop, last + heartbeat, [this] { return has_news_; });
    has_news_ = false;
    lock.unlock();
    if (!stop.stop_requested()) beat();
  }
}

void Member::beat() {
  std::unique_lock lock(mutex_);
  const std::string state = draining_ ? "draining" : "up";
  lock.unlock();
  const Result<> keyed =
      joined_ ? Result<>()
              : shared_key(database_).transform([this](std::string key) { directory_->set_key(std::move(key)); });
  auto census = keyed.and_then([&] { return send_heartbeat(state); });
  const std::string problem = census ? "" : census.error().message;
  if (std::exchange(problem_, problem) != problem && !census) log::warning("no heartbeat: {}", problem);
  if (census) {
    joined_ = true;
    Roster roster = Roster::from(std::move(*census));
    claim_share(roster);
    follow(roster);
    directory_->set_problems(faults_.find(roster, directory_->self(), enabled_cameras()));
    directory_->update(std::move(roster));
  } else {
    const bool displaced = census.error().fault == Fault::conflict;
    if (displaced) holdings_.clear();
    directory_->set_problems({{.kind = "node.no_heartbeat",
                               .message = formatted("This node is out of touch with the others: {}.", problem),
                               .advice = displaced ? "Stop one of the two, and delete node.id in its data folder."
                                                   : "Check the database, and this node's connection to it."}});
  }
  if (joined_) run_holdings();
}

Result<store::Census> Member::send_heartbeat(const std::string& state) {
  Report report = reporter_.report();
  if (report.pin.empty()) report.pin = pin_of(directory_->identity().key.get());
  return nodes_.beat({.run = run_, .state = state, .report = report.text()}, !joined_, lease_changes());
}

std::vector<std::string> Member::enabled_cameras() const {
  std::vector<std::string> ids;
  for (const auto snapshot = fleet_.snapshot(); const config::Camera& camera : snapshot->configuration.cameras()) {
    if (camera.enabled) ids.push_back(camera.id);
  }
  return ids;
}

std::vector<store::Lease> Member::lease_changes() {
  std::vector<store::Lease> changes;
  const auto snapshot = fleet_.snapshot();
  for (auto& [id, holding] : holdings_) {
    store::Lease lease = holding.lease;
    if (const auto camera = snapshot->find(id)) {
      const bool online = (*camera)->status().state == camera::State::online;
      if (const auto cost = online ? holding.meter.read(**camera, mono_now()) : std::nullopt;
          is_news(cost, lease.cost)) {
        lease.cost = cost;
      }
      lease.manual = (*camera)->recorder().status().manual;
      if (lease.cost == holding.lease.cost && lease.manual == holding.lease.manual) continue;
    } else {
      lease = {lease.camera, lease.epoch};
    }
    changes.push_back(std::move(lease));
  }
  return changes;
}

void Member::claim_share(Roster& roster) {
  const MonoTime started = mono_now();
  const auto snapshot = fleet_.snapshot();
  for (const store::Lease& last : leases_to_claim(roster, directory_->self(), snapshot->configuration.cameras())) {
    if (mono_now() > started + claiming_time) return wake();
    const auto claimed = nodes_.claim(last, roster.holder(last.camera) == nullptr ? 0s : handover);
    if (!claimed) return;
    if (*claimed) roster.leases[last.camera] = **claimed;
  }
}

void Member::follow(const Roster& roster) {
  const std::string& self = directory_->self();
  const auto snapshot = fleet_.snapshot();
  alone_ = std::ranges::none_of(roster.nodes,
                                [&](const Node& node) { return node.id != self && node.state != NodeState::stopped; });
  for (auto& [id, holding] : holdings_) {
    const auto lease = roster.leases.find(id);
    const bool known = lease != roster.leases.end() && !lease->second.node.empty();
    if (holding.until || (known && lease->second.node == self)) continue;
    holding.until = known ? lease->second.since - roster.lead + overlap : UtcTime();
    if (known) log::info("camera \"{}\" has moved to node \"{}\"", id, roster.name_of(lease->second.node));
  }
  for (const auto& [id, lease] : roster.leases) {
    if (lease.node != self) continue;
    const auto [place, is_new] = holdings_.try_emplace(id, lease);
    place->second.lease = lease;
    place->second.until.reset();
    // With a lease from before its start, a node goes by its own disk, which may be the newer.
    if (!is_new || !lease.manual || lease.since < roster.taken) continue;
    if (const auto camera = snapshot->find(id)) std::ignore = (*camera)->recorder().set_manual(*lease.manual);
  }
}

/// For a start during an outage.
void Member::resume_remembered() {
  const auto remembered = nlohmann::json::parse(database_.local_setting(holdings_setting), nullptr, false);
  const bool known = remembered.is_object();
  const auto epochs = known ? remembered.value("epochs", Directory::Epochs()) : Directory::Epochs();
  alone_ = !known || remembered.value("alone", true);
  for (const auto snapshot = fleet_.snapshot(); const config::Camera& camera : snapshot->configuration.cameras()) {
    const bool held = epochs.contains(camera.id);
    if (held || alone_)
      holdings_.try_emplace(
          camera.id, store::Lease{camera.id, held ? epochs.at(camera.id) : Directory::no_epoch, directory_->self()});
  }
  run_holdings();
}

void Member::run_holdings() {
  std::erase_if(holdings_, [](const auto& entry) { return entry.second.until && *entry.second.until <= utc_now(); });
  std::map<std::string, std::int64_t> epochs;
  for (const auto& [id, holding] : holdings_) epochs[id] = holding.lease.epoch;
  // A camera's last events come as it stops, so its epoch is kept until then.
  directory_->set_epochs(epochs, true);
  const auto ids = epochs | std::views::keys;
  fleet_.place(camera::Fleet::Ids{ids.begin(), ids.end()});
  const std::string text = nlohmann::json{{"alone", alone_}, {"epochs", epochs}}.dump();
  if (std::exchange(remembered_, text) != text) database_.set_local_setting(holdings_setting, text);
  directory_->set_epochs(std::move(epochs), false);
}

}  // namespace watchword::cluster

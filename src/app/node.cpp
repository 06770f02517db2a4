#include "app/node.hpp"

#include "base/log.hpp"
#include "cluster/claims.hpp"

namespace watchword::app {
namespace {

config::Address address_for_nodes(const config::Server& settings) {
  if (settings.cluster.address) return *settings.cluster.address;
  if (settings.listen.host != "0.0.0.0" && settings.listen.host != "::") return settings.listen;
  return {config::Configuration().server().node, settings.listen.port};
}

}  // namespace

Result<std::unique_ptr<cluster::Agent>> start_agent(const config::Server& settings, speech::Service* speech) {
  const auto& address = settings.cluster.agent;
  if (!address) return nullptr;
  auto agent = cluster::Agent::start(*address, speech);
  if (agent) print_line("Agent: {}", config::Address{address->host, (*agent)->port()}.text());
  return agent;
}

Result<std::string> certificate_pin(const config::Server& settings) {
  return settings.tls ? cluster::read_pin(settings.tls->certificate) : "";
}

Node::Node(const config::Server& settings, store::Database& database,
           const std::shared_ptr<cluster::Directory>& directory, camera::Fleet& fleet,
           const cluster::Reporter::Sources& sources, std::string pin, int cores)
    : longest_drain_(settings.cluster.drain),
      fleet_(fleet),
      speech_(sources.speech),
      directory_(directory),
      reporter_({.name = settings.node, .address = address_for_nodes(settings), .pin = std::move(pin), .cores = cores},
                sources),
      batches_(speech_ == nullptr ? nullptr
                                  : std::make_unique<batch::Service>(database, *speech_, sources.archive.budget(),
                                                                     settings.node, cores)),
      member_(directory ? std::make_unique<cluster::Member>(database, directory, fleet, reporter_) : nullptr) {
  if (!member_) fleet.place(std::nullopt);
}

void Node::take_change() const {
  if (member_) member_->wake();
}

void Node::drain(cluster::Agent* agent, const sigset_t& signals) {
  const bool relieved = member_ && cluster::has_successor(*directory_->roster(), directory_->self());
  draining_ = true;
  if (batches_) batches_->announce_stop();
  if (!relieved && agent == nullptr) return;
  log::info("draining, for at most {:g} s; a second signal stops at once", to_seconds(longest_drain_));
  if (agent != nullptr) agent->announce_stop();
  if (member_) member_->announce_stop();
  const auto is_done = [&] {
    return (agent == nullptr || agent->has_been_heard()) && (!member_ || member_->has_handed_over()) &&
           !has_work_in_hand();
  };
  // Twice in a row, since an answer goes out a moment after its job has ended.
  const timespec pause{.tv_nsec = 100'000'000};
  const MonoTime limit = mono_now() + longest_drain_;
  for (int quiet = 0; quiet < 2 && mono_now() < limit && sigtimedwait(&signals, nullptr, &pause) < 0;) {
    quiet = is_done() ? quiet + 1 : 0;
  }
}

bool Node::has_work_in_hand() const {
  if (!batches_) return false;
  // A transcribed camera's stream never ends.
  const auto snapshot = fleet_.snapshot();
  const auto transcribed = std::ranges::count_if(snapshot->configuration.cameras(), [&](const config::Camera& camera) {
    return camera.enabled && camera.transcription.enabled && snapshot->is_here(camera.id);
  });
  const speech::InHand work = speech_->in_hand();
  return work.files > 0 || work.streams > transcribed || batches_->uploads() > 0;
}

void Node::leave() {
  if (member_) member_->leave();
}

}  // namespace watchword::app

#include "app/node.hpp"

#include "base/log.hpp"
#include "cluster/claims.hpp"
#include "cluster/remote_footage.hpp"

namespace watchword::app {
namespace {

config::Address address_for_nodes(const config::Server& settings) {
  if (settings.cluster.address) return *settings.cluster.address;
  if (settings.listen.host != "0.0.0.0" && settings.listen.host != "::") return settings.listen;
  return {config::Configuration().server().node, settings.listen.port};
}

}  // namespace

Node::Node(const config::Server& settings, store::Database& database, SpeechServer& speech, int cores)
    : settings_(settings), database_(database), speech_(speech), cores_(cores) {
  if (database.node().empty()) return;
  directory_ = std::make_shared<cluster::Directory>(database.node());
  member_ = std::make_unique<cluster::Member>(database, directory_);
}

Result<> Node::start(server::Backend& backend) {
  if (const auto& address = settings_.cluster.agent) {
    auto started = cluster::Agent::start(*address, backend.speech);
    if (!started) return std::unexpected(started.error());
    agent_ = std::move(*started);
    print_line("Agent: {}", config::Address{address->host, agent_->port()}.text());
  }
  reporter_ = std::make_unique<cluster::Reporter>(
      cluster::Report{.name = settings_.node, .address = address_for_nodes(settings_), .cores = cores_},
      cluster::Reporter::Sources{backend.fleet, backend.archive, backend.governor, backend.speech,
                                 server::describe_camera_state});
  if (Result<> announced = announce_certificate(); !announced) return announced;
  if (backend.speech != nullptr)
    batches_ =
        std::make_unique<batch::Service>(database_, *backend.speech, backend.archive.budget(), settings_.node, cores_);
  if (member_) {
    backend.archive.share(cluster::remote_footage(directory_));
    member_->start(backend.fleet, *reporter_);
  }
  backend.batches = batches_.get();
  backend.nodes = directory_.get();
  backend.reporter = reporter_.get();
  backend.draining = &draining_;
  return {};
}

Result<> Node::announce_certificate() {
  if (!settings_.tls) return {};
  return cluster::read_pin(settings_.tls->certificate).transform([this](std::string pin) {
    reporter_->set_pin(std::move(pin));
    take_change();
  });
}

void Node::stamp(store::Event& event) const {
  if (member_) event.epoch = member_->epoch_of(event.camera);
}

void Node::take_change() const {
  if (member_) member_->wake();
}

void Node::drain(const camera::Fleet& fleet, const sigset_t& signals) {
  const bool relieved = member_ && cluster::has_successor(*directory_->roster(), directory_->self());
  draining_ = true;
  speech_.announce_stop();
  if (batches_) batches_->announce_stop();
  if (!relieved && !agent_) return;
  log::info("draining, for at most {:g} s; a second signal stops at once", to_seconds(settings_.cluster.drain));
  if (agent_) agent_->announce_stop();
  if (member_) member_->announce_stop();
  const auto is_done = [&] {
    return (!agent_ || agent_->has_been_heard()) && (!member_ || member_->has_handed_over()) &&
           !has_work_in_hand(fleet);
  };
  // Twice in a row, since an answer goes out a moment after its job has ended.
  const timespec pause{.tv_nsec = 100'000'000};
  const MonoTime limit = mono_now() + settings_.cluster.drain;
  for (int quiet = 0; quiet < 2 && mono_now() < limit && sigtimedwait(&signals, nullptr, &pause) < 0;) {
    quiet = is_done() ? quiet + 1 : 0;
  }
}

bool Node::has_work_in_hand(const camera::Fleet& fleet) const {
  if (!batches_) return false;
  // A transcribed camera's stream never ends.
  const auto snapshot = fleet.snapshot();
  const auto transcribed = std::ranges::count_if(snapshot->configuration.cameras(), [&](const config::Camera& camera) {
    return camera.enabled && camera.transcription.enabled && snapshot->is_here(camera.id);
  });
  const speech::InHand work = speech_.service()->in_hand();
  return work.files > 0 || work.streams > transcribed || batches_->uploads() > 0;
}

void Node::leave() {
  if (member_) member_->leave();
}

}  // namespace watchword::app

#include "cluster/agent.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <cmath>

#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::cluster {
namespace {

using boost::asio::ip::tcp;

/// HAProxy asks every 2 s unless it is told otherwise.
constexpr std::chrono::seconds heeded_for(5);

/// For a second balancer to ask too, and for requests that are on their way.
constexpr std::chrono::seconds settling(1);

}  // namespace

int speech_weight(speech::Service* speech) {
  constexpr double clip_seconds = 10;
  constexpr double quickest_seconds = 0.1;
  if (speech == nullptr || speech->model().state != infer::ModelStatus::State::ready) return 0;
  const sched::Load load = speech->workers().load();
  const double seconds =
      (load.predicted_wait + speech->workers().predict(clip_seconds) / std::max(load.core_threads, 1)).count();
  return static_cast<int>(std::ceil(100 * quickest_seconds / std::max(seconds, quickest_seconds)));
}

struct Agent::Listener {
  explicit Listener(const config::Address& address)
      : acceptor(context, *tcp::resolver(context).resolve(address.host, std::to_string(address.port)).begin()) {}

  boost::asio::io_context context;
  tcp::acceptor acceptor;
};

Result<std::unique_ptr<Agent>> Agent::start(const config::Address& address, speech::Service* speech) try {
  return std::unique_ptr<Agent>(new Agent(address, speech));
} catch (const boost::system::system_error& error) {
  return fail(Fault::unavailable, "cannot listen on {}: {}; choose another address in `cluster.agent`", address.text(),
              error.code().message());
}

Agent::Agent(const config::Address& address, speech::Service* speech)
    : listener_(std::make_unique<Listener>(address)),
      port_(listener_->acceptor.local_endpoint().port()),
      speech_(speech),
      thread_([this](const std::stop_token& stop) {
        sched::named_thread("agent")();
        accept(stop);
        listener_->context.run();
      }) {}

Agent::~Agent() { listener_->context.stop(); }

bool Agent::is_heeded() const { return last_asked_.load() > mono_now() - heeded_for; }

bool Agent::has_been_heard() const { return !is_heeded() || first_told_.load() < mono_now() - settling; }

void Agent::accept(const std::stop_token& stop) {
  listener_->acceptor.async_accept([this, stop](boost::system::error_code error, tcp::socket client) {
    if (error) {
      sleep_until(mono_now() + std::chrono::milliseconds(20), stop);
      return accept(stop);
    }
    // HAProxy keeps a state until the agent reverses it, so each answer names one.
    const bool draining = draining_;
    const int weight = draining ? 0 : speech_weight(speech_);
    const std::string line = weight == 0 ? "drain\n" : formatted("ready up {}%\n", weight);
    client.write_some(boost::asio::buffer(line), error);  // A new connection has room for it, so this never waits.
    last_asked_ = mono_now();
    if (draining) first_told_ = std::min(first_told_.load(), mono_now());
    accept(stop);
  });
}

}  // namespace watchword::cluster

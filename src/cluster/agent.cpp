#include "cluster/agent.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmath>

#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::cluster {
namespace {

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

Result<std::unique_ptr<Agent>> Agent::start(const config::Address& address, speech::Service* speech) {
  const auto refusal = [&](std::string_view cause) {
    return fail(Fault::unavailable, "cannot listen on {}: {}; choose another address in `cluster.agent`",
                address.text(), cause);
  };
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(nullptr, freeaddrinfo);
  if (const int failure =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, std::out_ptr(found));
      failure != 0) {
    return refusal(gai_strerror(failure));
  }
  const int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0) return refusal(std::generic_category().message(errno));
  const int enabled = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  if (bind(listener, found->ai_addr, found->ai_addrlen) != 0 || listen(listener, SOMAXCONN) != 0) {
    const auto error = refusal(std::generic_category().message(errno));
    close(listener);
    return error;
  }
  sockaddr_in6 bound{};  // The port lies at the same place for IPv4.
  socklen_t size = sizeof bound;
  getsockname(listener, reinterpret_cast<sockaddr*>(&bound), &size);
  return std::unique_ptr<Agent>(new Agent(listener, ntohs(bound.sin6_port), speech));
}

Agent::Agent(int listener, std::uint16_t port, speech::Service* speech)
    : listener_(listener), port_(port), speech_(speech), thread_(std::bind_front(&Agent::answer, this)) {}

Agent::~Agent() {
  thread_.request_stop();
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

bool Agent::is_heeded() const { return last_asked_.load() > mono_now() - heeded_for; }

bool Agent::has_been_heard() const { return !is_heeded() || first_told_.load() < mono_now() - settling; }

void Agent::answer(const std::stop_token& stop) {
  sched::named_thread("agent")();
  while (!stop.stop_requested()) {
    const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (client < 0) {
      sleep_until(mono_now() + std::chrono::milliseconds(20), stop);
      continue;
    }
    // HAProxy keeps a state until the agent reverses it, so each answer names one.
    const bool draining = draining_;
    const int weight = draining ? 0 : speech_weight(speech_);
    const std::string line = weight == 0 ? "drain\n" : formatted("ready up {}%\n", weight);
    send(client, line.data(), line.size(), MSG_NOSIGNAL);
    close(client);
    last_asked_ = mono_now();
    if (draining) first_told_ = std::min(first_told_.load(), mono_now());
  }
}

}  // namespace watchword::cluster

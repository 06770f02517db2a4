#include "alerts/mqtt/client.hpp"

#include <mosquitto.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <map>

#include "alerts/back_off.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;

constexpr int keep_alive_seconds = 10;
// The library pings too seldom to show a hang soon, and a connection that is only slow should not be given up.
constexpr auto quiet_before_probe = 2s;
constexpr auto probe_patience = 3s;
constexpr auto connect_patience = 10s;
constexpr auto farewell_patience = 400ms;
constexpr auto longest_reconnect_pause = 15s;

}  // namespace

/// One connection. It has its own loop, because the library's uses select(), which cannot take the descriptors of a
/// server with many clients.
class BrokerClient::Session {
 public:
  explicit Session(BrokerClient& client) : client_(client), options_(client.options_), queue_(*client.queue_) {}

  /// Gives the reason for its end.
  std::string run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { eventfd_write(queue_.signal(), 1); });
    int code = connect();
    for (const MonoTime limit = mono_now() + connect_patience; code == MOSQ_ERR_SUCCESS && !stop.stop_requested();) {
      if (!accepted_ && mono_now() > limit) return formatted("no answer in {} s", connect_patience.count());
      code = turn(500ms);
      if (accepted_ && code == MOSQ_ERR_SUCCESS) probe();
    }
    if (code != MOSQ_ERR_SUCCESS) return explain(code);
    if (accepted_) say_farewell();
    return {};
  }

  bool accepted() const { return accepted_; }

 private:
  static Session& self(void* pointer) { return *static_cast<Session*>(pointer); }

  int connect() {
    mosquitto* handle = handle_.get();
    if (handle == nullptr) return MOSQ_ERR_ERRNO;
    mosquitto_connect_callback_set(handle, [](mosquitto*, void* us, int answer) { self(us).take_answer(answer); });
    mosquitto_publish_callback_set(handle, [](mosquitto*, void* us, int id) { self(us).queue_.acknowledge(id); });
    mosquitto_message_callback_set(
        handle, [](mosquitto*, void* us, const mosquitto_message* message) { self(us).take(*message); });
    mosquitto_subscribe_callback_set(handle, [](mosquitto*, void* us, int id, int count, const int* granted) {
      if (count > 0) self(us).take_grant(id, *granted);
    });
    const config::Mqtt& settings = options_.settings;
    mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1);
    if (settings.tls) {
      mosquitto_int_option(handle, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
      // Only the log says what is wrong with a certificate.
      mosquitto_log_callback_set(handle, [](mosquitto*, void* us, int level, const char* line) {
        if (level == MOSQ_LOG_ERR && self(us).complaint_.empty()) self(us).complaint_ = line;
      });
    }
    constexpr std::string_view will = "offline";
    int code = mosquitto_will_set(handle, options_.will_topic.c_str(), will.size(), will.data(), 1, true);
    if (code == MOSQ_ERR_SUCCESS && !(settings.username.empty() && settings.password.empty())) {
      code = mosquitto_username_pw_set(handle, settings.username.c_str(),
                                       settings.password.empty() ? nullptr : settings.password.c_str());
    }
    if (code != MOSQ_ERR_SUCCESS) return code;
    // Its manual asks for the library's thread, but turn() does what that would: it writes until the socket is ready.
    return mosquitto_connect_async(handle, settings.host.c_str(), settings.port, keep_alive_seconds);
  }

  void take_answer(int answer) {
    constexpr int bad_login = 4;
    constexpr int not_authorised = 5;
    if (answer == bad_login || answer == not_authorised) {
      refusal_ = "login refused; check `username` and `password`";
    } else if (answer != 0) {
      refusal_ = mosquitto_connack_string(answer);
    }
    if (answer != 0) return;
    accepted_ = true;
    // A subscription brings the retained messages at once. Staying would bring back all that is sent.
    for (const std::string& filter : options_.swept) {
      mosquitto_subscribe(handle_.get(), nullptr, filter.c_str(), 0);
      mosquitto_unsubscribe(handle_.get(), nullptr, filter.c_str());
    }
    for (const std::string& filter : options_.subscriptions) {
      int id = 0;
      mosquitto_subscribe(handle_.get(), &id, filter.c_str(), 1);
      subscriptions_[id] = filter;
    }
    queue_.resend_states();
    client_.set_status({.connected = true});
  }

  /// A broker may refuse a subscription and keep the connection.
  void take_grant(int id, int granted) const {
    constexpr int refused = 0x80;
    if (granted != refused || !subscriptions_.contains(id)) return;
    log::warning("the broker {} refused the subscription to {}, so nothing sent there is obeyed; check its access list",
                 options_.settings.url(), subscriptions_.at(id));
  }

  void take(const mosquitto_message& message) {
    if (!message.retain) {
      return options_.receive(
          message.topic, {static_cast<const char*>(message.payload), static_cast<std::size_t>(message.payloadlen)});
    }
    for (const std::string& filter : options_.swept) {
      bool within = false;
      mosquitto_topic_matches_sub(filter.c_str(), message.topic, &within);
      if (within) queue_.clear_stray(message.topic);
    }
  }

  std::optional<int> publish(const PublishQueue::Message& message) {
    int id = 0;
    const int code =
        mosquitto_publish(handle_.get(), &id, message.topic.c_str(), static_cast<int>(message.payload.size()),
                          message.payload.data(), 1, message.retained);
    // With an id it was taken, and a failure is the connection's, which the next read will show.
    return code == MOSQ_ERR_SUCCESS || id != 0 ? std::optional(id) : std::nullopt;
  }

  int turn(std::chrono::milliseconds longest) {
    mosquitto* handle = handle_.get();
    if (accepted_) queue_.flush(std::bind_front(&Session::publish, this));
    // During a TLS handshake the library always wants to write, so waiting for that would spin.
    const bool writing = accepted_ && mosquitto_want_write(handle);
    std::array<pollfd, 2> waited{{{mosquitto_socket(handle), static_cast<short>(writing ? POLLIN | POLLOUT : POLLIN)},
                                  {accepted_ ? queue_.signal() : -1, POLLIN}}};
    poll(waited.data(), waited.size(), accepted_ ? static_cast<int>(longest.count()) : 20);
    if ((waited[0].revents & POLLIN) != 0) {
      heard_ = mono_now();
      probed_.reset();
    }
    int code = waited[0].revents == 0 ? MOSQ_ERR_SUCCESS : mosquitto_loop_read(handle, 1);
    if (code == MOSQ_ERR_SUCCESS && mosquitto_want_write(handle)) code = mosquitto_loop_write(handle, 1);
    return code == MOSQ_ERR_SUCCESS ? mosquitto_loop_misc(handle) : code;
  }

  /// A broker answers the end of any subscription, even one that never was, and needs no right for it.
  void probe() {
    if (!probed_ && mono_now() > heard_ + quiet_before_probe) {
      mosquitto_unsubscribe(handle_.get(), nullptr, options_.will_topic.c_str());
      probed_ = mono_now();
    }
    const bool silent = probed_ && mono_now() > *probed_ + probe_patience;
    if (silent == std::exchange(silent_, silent)) return;
    client_.set_status({.connected = !silent, .error = silent ? "the broker stopped answering" : ""});
  }

  /// Without a proper end, the broker publishes the will.
  void say_farewell() {
    const MonoTime limit = mono_now() + farewell_patience;
    while (!queue_.empty()) {
      if (mono_now() > limit || turn(20ms) != MOSQ_ERR_SUCCESS) return;
    }
    mosquitto_disconnect(handle_.get());
  }

  std::string explain(int code) const {
    std::string cause = mosquitto_strerror(code);  // It may read errno.
    if (!refusal_.empty()) return refusal_;
    if (accepted_) return code == MOSQ_ERR_KEEPALIVE ? "the broker stopped answering" : "the connection broke";
    if (code == MOSQ_ERR_EAI) return "its name cannot be found";
    if (!complaint_.empty()) return "TLS failed (SSL_CERT_FILE names the certificates to trust): " + complaint_;
    if (code != MOSQ_ERR_TLS && code != MOSQ_ERR_CONN_LOST && code != MOSQ_ERR_PROTOCOL) return cause;
    return "the connection was refused or closed; check the port, and whether it takes mqtt:// or mqtts://";
  }

  BrokerClient& client_;
  const Options& options_;
  PublishQueue& queue_;
  bool accepted_ = false;
  MonoTime heard_ = mono_now();
  std::optional<MonoTime> probed_;  ///< Since when an answer is due.
  bool silent_ = false;
  std::map<int, std::string> subscriptions_;  ///< By the id of the request.
  std::string refusal_;
  std::string complaint_;
  const std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle_{
      mosquitto_new(options_.client_id.c_str(), true, this), mosquitto_destroy};
};

BrokerClient::BrokerClient(Options options, std::shared_ptr<PublishQueue> queue)
    : options_(std::move(options)),
      queue_(std::move(queue)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

BrokerStatus BrokerClient::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void BrokerClient::run(const std::stop_token& stop) {
  [[maybe_unused]] static const int library = mosquitto_lib_init();
  sched::named_thread("mqtt")();
  std::int64_t failures = 0;
  do {
    Session session(*this);
    const std::string why = session.run(stop);
    if (stop.stop_requested()) return;
    queue_->connection_lost();
    failures = session.accepted() ? 1 : failures + 1;
    set_status({.error = why});
  } while (sleep_until(mono_now() + back_off(failures, longest_reconnect_pause), stop));
}

void BrokerClient::set_status(const BrokerStatus& status) {
  std::unique_lock lock(mutex_);
  const BrokerStatus before = std::exchange(status_, status);
  lock.unlock();
  if (status.connected) {
    log::info("connected to the broker {}", options_.settings.url());
  } else if (status.error != before.error) {
    log::warning("the broker {}: {}", options_.settings.url(), status.error);
  }
}

}  // namespace watchword::alerts

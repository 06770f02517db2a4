#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "base/time.hpp"
#include "sched/ledger.hpp"

namespace watchword::alerts {

/// What is on its way to one broker, over any number of connections. A state is retained, and only its newest value is
/// kept; the configuration bounds their topics. News is not retained, and its oldest makes room. Safe on any thread,
/// and nothing waits.
class PublishQueue {
 public:
  static constexpr std::size_t most_news = 1000;
  static constexpr std::size_t most_news_bytes = 4 << 20;
  /// An alarm that is later than this would set off automations for nothing.
  static constexpr std::chrono::minutes oldest_news{5};
  static constexpr std::size_t most_unacknowledged = 20;
  /// A broker hangs up on a packet that is past its limit, and would do so for ever if a picture came again.
  static constexpr std::size_t largest_repeated = 32 << 10;

  struct Message {
    std::string topic;
    std::string payload;
    bool retained = false;
    MonoTime since;
    std::function<void()> acknowledged;  ///< Optional. It runs under the lock, so it must not wait.
  };

  /// Gives the id that the broker will acknowledge, or nothing if the message can never be sent.
  using Publish = std::function<std::optional<int>(const Message&)>;

  explicit PublishQueue(std::shared_ptr<sched::Ledger> ledger);
  PublishQueue(const PublishQueue&) = delete;
  PublishQueue& operator=(const PublishQueue&) = delete;
  ~PublishQueue();

  void announce(std::string topic, std::string payload, MonoTime now = mono_now(),
                std::function<void()> acknowledged = {});

  /// Sets the topics that may hold a state. The others are cleared at the broker.
  void own(std::set<std::string> topics);
  /// Does nothing if the topic is not owned, or has this value.
  void set_state(const std::string& topic, std::string payload);
  /// Clears an owned topic, even if only an earlier run has set it.
  void clear_state(const std::string& topic);
  /// Clears a topic that the broker holds, unless it is owned.
  void clear_stray(const std::string& topic);
  void resend_states();

  // For the connection. `publish` runs under the lock.
  /// Readable when there is something new for flush().
  int signal() const { return signal_; }
  void flush(const Publish& publish, MonoTime now = mono_now());
  void acknowledge(int id);
  /// What was not acknowledged counts as failed, and waits again unless it is large.
  void connection_lost();
  bool empty() const;

 private:
  struct Sent {
    Message message;
    MonoTime at;
  };

  void add_news(Message message);
  Message take_news();
  void mark(const std::string& topic);
  Message take_oldest();

  const std::shared_ptr<sched::Ledger> ledger_;
  const int signal_;

  mutable std::mutex mutex_;
  std::deque<Message> news_;
  std::size_t news_bytes_ = 0;
  std::set<std::string> owned_;
  std::map<std::string, std::string> states_;
  std::deque<Message> changed_;  ///< Their payloads are looked up when they leave.
  std::set<std::string> changed_topics_;
  std::map<int, Sent> sent_;
};

}  // namespace watchword::alerts

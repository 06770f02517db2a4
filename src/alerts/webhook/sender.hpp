#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "alerts/request_maker.hpp"
#include "base/problem.hpp"
#include "sched/ledger.hpp"
#include "store/outbox.hpp"

namespace watchword::alerts {

/// Takes messages from the outbox to their webhooks and devices, on its own thread. Each has one request at a time, so
/// one that hangs holds up only its own. Safe on any thread; no call waits for a receiver.
class WebhookSender {
 public:
  static constexpr std::size_t most_tests = 8;

  using Webhooks = std::map<std::string, config::Webhook>;
  using Tested = std::function<void(const Result<Receipt>&)>;

  WebhookSender(store::Database& database, RequestMaker request_maker);
  ~WebhookSender() { stop(); }

  /// What waits for a webhook that has gone is given up.
  void configure(Webhooks webhooks);

  /// Others have added about this many messages to the outbox.
  void note_added(std::size_t count);

  /// Posts once, past the outbox; the outcome counts for problems(). `tested` is called once, on any thread.
  void test(const std::string& name, const config::Webhook& webhook, std::string payload, Tested tested);

  /// Requests that are under way go back to the outbox.
  void stop();

  Problems problems() const;

  const store::Outbox& outbox() const { return outbox_; }

  /// An item is an attempt, or a message that is given up without one.
  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

 private:
  struct Route {
    config::Webhook webhook;
    bool busy = false;
    std::int64_t failures = 0;  ///< In a row.
    MonoTime retries_from;      ///< However many messages wait for a dead receiver, it gets few retries.
    MonoTime anything_from;     ///< The receiver has asked for a pause.
  };

  struct Test {
    std::string name;
    config::Webhook webhook;
    std::string payload;
    Tested tested;
  };

  void run(const std::stop_token& stop);
  void take_requests();
  void dispatch();
  void post(const std::string& name, const config::Webhook& webhook, const std::string& id, Notice notice,
            Poster::Done done);
  void settle(const store::Delivery& message, std::int64_t visit, MonoTime started, const Receipt& receipt);
  void settle_test(const Test& test, const Receipt& receipt);
  void retry_now(const std::string& webhook);
  void read_faults();
  void note_fault(const std::string& webhook, const std::string& error);
  void trim();
  void count_given_up(sched::Dropped why, std::int64_t count);

  store::Outbox outbox_;
  const RequestMaker request_maker_;
  sched::Ledger ledger_;
  std::atomic<std::size_t> added_since_trim_ = 0;
  std::atomic<bool> news_ = false;

  mutable std::mutex mutex_;
  std::optional<Webhooks> configured_;
  std::vector<Test> tests_;
  std::size_t open_tests_ = 0;
  bool stopped_ = false;
  std::map<std::string, std::string> faults_;  ///< By webhook.
  std::optional<MonoTime> given_up_;

  // The webhook sender's thread.
  std::map<std::string, Route> routes_;
  bool claims_released_ = false;
  MonoTime trimmed_ = mono_now();
  Poster poster_;
  std::jthread thread_;
};

}  // namespace watchword::alerts

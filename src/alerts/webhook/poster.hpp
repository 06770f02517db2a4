#pragma once

#include <functional>

#include "alerts/webhook/presets.hpp"

namespace watchword::alerts {

/// The header `webhook-signature` of the Standard Webhooks specification.
std::string sign_webhook(const std::string& key, const std::string& id, std::int64_t timestamp,
                         const std::string& body);

/// How one attempt ended.
struct Receipt {
  std::string error;      ///< Empty for a success.
  bool gone = false;      ///< The receiver does not want it, now or later.
  bool withheld = false;  ///< It was not sent, and never will be.
  bool cancelled = false;
  std::chrono::seconds retry_after{};
  std::string remote;  ///< The id that the receiver gave the message.
};

/// Makes requests side by side; its caller bounds their number. wake() is for any thread, and the rest for
/// one.
class Poster {
 public:
  static constexpr std::chrono::seconds patience{15};

  using Done = std::function<void(const Receipt&)>;

  /// `done` is called once, by run() or cancel().
  void post(Request request, Done done);

  /// Waits for the network, for at most `longest` or until wake(). True if a request has ended.
  bool run(std::chrono::milliseconds longest) { return client_.run(longest); }
  void wake() { client_.wake(); }
  void cancel() { client_.cancel(); }

 private:
  HttpClient client_;
};

}  // namespace watchword::alerts

#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace watchword {

/// One request over HTTP or HTTPS. Unless it says otherwise, it goes straight to the host that it names and no further.
struct HttpCall {
  std::string url;
  std::vector<std::string> headers;  ///< Each as "Name: value".
  std::optional<std::string> body;   ///< Makes it a POST,
  std::string method;                ///< unless this names another method.

  std::string bearer_token;  ///< A redirect to another scheme, host or port never gets it.
  std::string digest_username;
  std::string digest_password;

  bool follow_redirects = false;  ///< Never from HTTPS to HTTP.
  bool use_proxy = false;         ///< The one that the environment names, if any.

  std::string authorities;                ///< A file of certificates to trust in place of the system's.
  bool check_host_name = true;            ///< Turn it off only under a CertificateCheck, which then does it.
  std::optional<std::string> pinned_key;  ///< A public key's SHA-256 in base64, which alone is trusted.

  std::chrono::seconds connect_limit{};  ///< Zero leaves curl's default,
  std::chrono::seconds time_limit{};     ///< and so it does here.
  std::uint64_t max_reply_bytes = 0;

  /// Takes a successful reply's body piece by piece, in place of HttpReply::body. `total` is zero while unknown.
  /// False ends the call. It must not throw.
  std::function<bool(std::string_view piece, std::uint64_t total)> receive;
};

enum class HttpFailure {
  cancelled,
  timed_out,
  unknown_host,
  refused,
  unreachable,
  no_tls,
  not_http,
  hung_up,
  too_large,
  other
};

/// After a failure, it holds as much as had arrived.
struct HttpReply {
  std::optional<HttpFailure> failure;  ///< Of the transfer, whatever the status.
  std::string summary;                 ///< The failure in general words,
  std::string cause;                   ///< and in full, which may quote the address.

  long status = 0;
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string body;
  std::optional<UtcTime> date;  ///< By the server's clock.
  std::chrono::seconds retry_after{};
  bool asked_for_digest = false;
};

/// Makes calls side by side, and keeps their connections for later ones. Its user bounds their number. wake() is for
/// any thread, and the rest for one. Destroying it cancels what is left.
class HttpClient {
 public:
  using Done = std::function<void(HttpReply)>;

  HttpClient();
  ~HttpClient();

  /// Makes one call and waits for its end, or for `stop`.
  HttpReply perform(HttpCall call, const std::stop_token& stop = {});

  /// `done` is called once, by run() or cancel().
  void start(HttpCall call, Done done);

  /// Waits for the network, for at most `longest` or until wake(). True if a call has ended.
  bool run(std::chrono::milliseconds longest);
  void wake();
  void cancel();

 private:
  class Transfer;

  void end_all(const HttpReply& reply);

  const std::unique_ptr<void, void (*)(void*)> multi_;
  std::list<Transfer> transfers_;
};

}  // namespace watchword

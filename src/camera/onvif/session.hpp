#pragma once

#include <atomic>

#include "camera/onvif/transport.hpp"
#include "camera/onvif/xml.hpp"

namespace watchword::onvif {

/// One of a camera's SOAP services.
struct Port {
  std::string_view space;  ///< Its XML namespace.
  std::string url;         ///< Empty when the camera lacks it.
  std::string action;      ///< For a call whose SOAP action is not the namespace and the operation.
  std::string headers;     ///< XML for the SOAP header.
};

/// Makes calls to one camera under one login, by WS-Security or HTTP digest as the camera likes, and by the camera's
/// clock. Safe on any thread; calls wait for the camera.
class Session {
 public:
  explicit Session(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  /// Fails only if the camera cannot be reached: not all of them tell the time.
  Result<> read_clock(const std::stop_token& stop);

  /// Gives the operation's response element. `arguments` is XML, in which the prefix "tt" is ONVIF's schema.
  /// A SOAP fault is Fault::conflict, or Fault::not_found for an unknown token.
  Result<Xml> call(const Port& port, std::string_view operation, std::string_view arguments,
                   const std::stop_token& stop);

  Port device() const { return {"http://www.onvif.org/ver10/device/wsdl", endpoint_.url}; }
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  Result<HttpReply> send(const Port& port, std::string_view operation, std::string_view arguments, bool with_token,
                         const std::stop_token& stop) const;
  std::string explain_refusal() const;

  const Endpoint endpoint_;
  std::atomic<std::chrono::seconds> clock_ahead_{};
  std::atomic<bool> clock_known_ = false;
  std::atomic<bool> takes_token_ = true;
};

inline bool is_wrong_login(const Error& error) { return error.param == "password"; }

/// Bytes that nobody can guess.
std::string random_bytes(std::size_t count);

}  // namespace watchword::onvif

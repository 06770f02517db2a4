#pragma once

#include <functional>
#include <optional>

#include "base/error.hpp"
#include "base/url.hpp"

struct x509_store_ctx_st;

namespace watchword {

/// What a camera showed in a TLS handshake.
struct Certificate {
  std::string address;      ///< The camera's host and port.
  std::string fingerprint;  ///< SHA-256, as in "AB:CD:...".
  bool vouched = false;     ///< A certificate authority of the system's has signed it for this host.
};

/// Decides whether a connection goes on. It is called on any thread, and must not wait. An empty one stands for having
/// no record of the camera, which makes every use the first.
using Trust = std::function<Result<>(const Certificate&)>;

/// Puts one camera's certificates to a Trust within the handshake, and so before a login is sent. It belongs to one
/// thread, and must outlive the connections that it checks.
class CertificateCheck {
 public:
  CertificateCheck(const Url& url, Trust trust);
  CertificateCheck(const CertificateCheck&) = delete;
  CertificateCheck& operator=(const CertificateCheck&) = delete;

  /// While this lives, the check verifies for every OpenSSL context that the thread makes. FFmpeg can neither pin a
  /// certificate nor match one to an IP address, and does not hand out its context. The library must still be told to
  /// verify the peer, and must do so on this thread.
  class Scope {
   public:
    explicit Scope(CertificateCheck* check);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
  };

  /// Why a handshake was broken off, if one was.
  const std::optional<Error>& refusal() const { return refusal_; }

 private:
  static int verify(x509_store_ctx_st* chain, void* self) noexcept;
  Certificate examine(x509_store_ctx_st* chain) const;

  std::string host_;
  std::string port_;
  Trust trust_;
  std::optional<Error> refusal_;
};

}  // namespace watchword

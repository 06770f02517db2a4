#pragma once

#include <optional>

#include "access/caller.hpp"
#include "base/error.hpp"
#include "base/time.hpp"

struct evp_pkey_st;
struct x509_st;

/// How nodes know each other. A signature proves who asks, and TLS with a pinned key proves who answers and keeps a
/// signature from being seen and used again. A user's password, cookie or token never passes between them.
namespace watchword::cluster {

inline constexpr std::string_view signature_header = "x-watchword-node";

/// Holds the SHA-256 of the body, so that the signature can be checked before the body is read. Absent with no body.
inline constexpr std::string_view body_digest_header = "x-watchword-body";

/// What a signature is good for.
struct NodeRequest {
  std::string node;  ///< The id of the one that is asked.
  std::string method;
  std::string target;
  std::string body_digest;
};

/// Empty for an empty body.
std::string digest_of_body(std::string_view body);

/// The value of that header: the sender vouches for a caller with these rights.
std::string sign(const std::string& key, const NodeRequest& node_request, const access::Rights& rights, UtcTime now);

/// Absent for a signature that was made with another key, for another request, or over a minute from `now`.
std::optional<access::Rights> check_signature(const std::string& key, const NodeRequest& node_request,
                                              std::string_view signature, UtcTime now);

/// Nodes trust the TLS key that another has named in the database, so their certificates need no common authority.
/// This is the SHA-256 of the public key, in base64.
std::string pin_of(const evp_pkey_st* public_key);
Result<std::string> read_pin(const std::string& certificate_file);

/// What a node shows the others if it has no `tls`.
struct NodeIdentity {
  /// The same secret gives the same key.
  static NodeIdentity from_secret(std::string_view secret);

  std::shared_ptr<evp_pkey_st> key;
  std::shared_ptr<x509_st> certificate;
};

}  // namespace watchword::cluster

#include "cluster/signature.hpp"

#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <nlohmann/json.hpp>

#include "access/secrets.hpp"
#include "base/base64.hpp"
#include "base/json_object.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "infer/file_handle.hpp"

namespace watchword::cluster {
namespace {

constexpr std::chrono::minutes signature_lifetime(1);

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string spell_digest(const Digest& digest) { return to_base64(std::string(digest.begin(), digest.end())); }

std::string mac_of(const std::string& key, const NodeRequest& node_request, std::string_view claims) {
  const std::string text = formatted("{}\n{}\n{}\n{}\n{}", node_request.node, node_request.method, node_request.target,
                                     node_request.body_digest, claims);
  Digest digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), reinterpret_cast<const unsigned char*>(text.data()),
       text.size(), digest.data(), nullptr);
  return spell_digest(digest);
}

}  // namespace

std::string digest_of_body(std::string_view body) { return body.empty() ? "" : sha256(body); }

std::string sign(const std::string& key, const NodeRequest& node_request, const access::Rights& rights, UtcTime now) {
  nlohmann::json stated{{"time", to_epoch_ms(now)}, {"admin", rights.is_admin()}};
  if (rights.cameras) stated["cameras"] = *rights.cameras;
  const std::string claims = percent_encode(json_text(stated));
  return mac_of(key, node_request, claims) + ' ' + claims;
}

std::optional<access::Rights> check_signature(const std::string& key, const NodeRequest& node_request,
                                              std::string_view signature, UtcTime now) {
  const auto space = signature.find(' ');
  if (key.empty() || space == std::string_view::npos) return std::nullopt;
  const std::string_view claims = signature.substr(space + 1);
  if (!access::is_secret(signature.substr(0, space), mac_of(key, node_request, claims))) return std::nullopt;
  const auto stated = nlohmann::json::parse(percent_decode(claims));
  if (std::chrono::abs(now - from_epoch_ms(stated.at("time"))) > signature_lifetime) return std::nullopt;
  access::Rights rights{stated.at("admin").get<bool>() ? access::Role::admin : access::Role::viewer};
  if (stated.contains("cameras")) rights.cameras = stated["cameras"].get<access::CameraSet>();
  return rights;
}

std::string pin_of(const EVP_PKEY* public_key) {
  unsigned char* encoded = nullptr;
  const int bytes = i2d_PUBKEY(public_key, &encoded);
  Digest digest{};
  SHA256(encoded, std::max(bytes, 0), digest.data());
  OPENSSL_free(encoded);
  return spell_digest(digest);
}

Result<std::string> read_pin(const std::string& certificate_file) {
  const infer::FileHandle file = infer::open_file(certificate_file, "re");
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      file ? PEM_read_X509(file.get(), nullptr, nullptr, nullptr) : nullptr, X509_free);
  if (!certificate) return fail(Fault::invalid, "tls.certificate {} is no readable PEM certificate", certificate_file);
  return pin_of(X509_get0_pubkey(certificate.get()));
}

NodeIdentity NodeIdentity::from_secret(std::string_view secret) {
  Digest seed{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), seed.data());
  NodeIdentity made{{EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size()), EVP_PKEY_free},
                    {X509_new(), X509_free}};
  X509* const certificate = made.certificate.get();
  // Only the key is checked, so the rest is the least that makes a certificate.
  const auto* const name = reinterpret_cast<const unsigned char*>("Watchword node");
  const bool whole =
      made.key && certificate != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC, name, -1, -1, 0) == 1 &&
      X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) == 1 &&
      X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(certificate), 0) != nullptr &&
      X509_set_pubkey(certificate, made.key.get()) == 1 && X509_sign(certificate, made.key.get(), nullptr) > 0;
  if (!whole) throw std::runtime_error("OpenSSL could not make this node's certificate");
  return made;
}

}  // namespace watchword::cluster

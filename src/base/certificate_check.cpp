#include "base/certificate_check.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>

#include "base/text.hpp"

namespace watchword {
namespace {

thread_local CertificateCheck* check_in_scope = nullptr;

std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  std::array<char, 3 * digest.size()> text{};
  if (X509_digest(certificate, EVP_sha256(), digest.data(), nullptr) != 1) throw std::bad_alloc();
  OPENSSL_buf2hexstr_ex(text.data(), text.size(), nullptr, digest.data(), digest.size(), ':');
  return text.data();
}

}  // namespace

CertificateCheck::CertificateCheck(const Url& url, Trust trust) : trust_(std::move(trust)) {
  const auto colon = url.host.ends_with(']') ? std::string::npos : url.host.rfind(':');
  host_ = to_lower(url.host.substr(0, colon));
  if (colon != std::string::npos) port_ = url.host.substr(colon + 1);
  if (port_.empty()) port_ = url.scheme.starts_with("rtsp") ? "322" : "443";
}

CertificateCheck::Scope::Scope(CertificateCheck* check) {
  // OpenSSL calls this for each new context.
  const auto adopt = [](void* context, void*, CRYPTO_EX_DATA*, int, long, void*) {
    if (check_in_scope != nullptr)
      SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), verify, check_in_scope);
  };
  [[maybe_unused]] static const int index = SSL_CTX_get_ex_new_index(0, nullptr, adopt, nullptr, nullptr);
  check_in_scope = check;
}

CertificateCheck::Scope::~Scope() { check_in_scope = nullptr; }

int CertificateCheck::verify(X509_STORE_CTX* chain, void* self) noexcept {
  auto& check = *static_cast<CertificateCheck*>(self);
  bool accepted = false;
  try {
    const Result<> verdict = check.trust_ ? check.trust_(check.examine(chain)) : Result<>();
    accepted = verdict.has_value();
    if (!accepted) check.refusal_ = verdict.error();
  } catch (const std::exception& exception) {
    check.refusal_ = Error{Fault::internal, exception.what()};
  }
  X509_STORE_CTX_set_error(chain, accepted ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
  return accepted ? 1 : 0;
}

Certificate CertificateCheck::examine(X509_STORE_CTX* chain) const {
  // After a redirect, the connection is to another name.
  const auto* connection = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const char* const named = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
  const std::string host = named != nullptr ? to_lower(named) : host_;
  const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;

  // A chain that fails must leave no error for the library to find later.
  ERR_set_mark();
  X509_VERIFY_PARAM* const wanted = X509_STORE_CTX_get0_param(chain);
  const bool has_name = X509_VERIFY_PARAM_set1_ip_asc(wanted, bare.c_str()) == 1 ||
                        X509_VERIFY_PARAM_set1_host(wanted, bare.c_str(), bare.size()) == 1;
  const bool vouched = has_name && X509_verify_cert(chain) == 1;
  ERR_pop_to_mark();
  return {formatted("{}:{}", host, port_), fingerprint_of(X509_STORE_CTX_get0_cert(chain)), vouched};
}

}  // namespace watchword

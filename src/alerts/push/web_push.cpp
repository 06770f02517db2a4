#include "alerts/push/web_push.hpp"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <sodium.h>

#include "alerts/keys.hpp"
#include "base/format.hpp"
#include "base/json_object.hpp"

namespace watchword::alerts {
namespace {

using namespace std::string_literals;

constexpr int scalar_bytes = 32;
constexpr std::size_t point_bytes = 65;
constexpr std::size_t auth_bytes = 16;
constexpr int tag_bytes = 16;

void expect_openssl(bool done) {
  if (!done) throw std::runtime_error("OpenSSL failed in making a push message");
}

template <class T>
auto owned(T* made, void (*release)(T*)) {
  expect_openssl(made != nullptr);
  return std::unique_ptr<T, void (*)(T*)>(made, release);
}

unsigned char* octets(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* octets(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string random_octets(std::size_t count) {
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

std::string to_base64url(const std::string& bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_URLSAFE_NO_PADDING) - 1, ' ');
  sodium_bin2base64(text.data(), text.size() + 1, octets(bytes), bytes.size(),
                    sodium_base64_VARIANT_URLSAFE_NO_PADDING);
  return text;
}

/// Empty if it is not base64url.
std::string from_base64url(const std::string& text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  const int failed = sodium_base642bin(octets(bytes), bytes.size(), text.data(), text.find_last_not_of('=') + 1,
                                       nullptr, &size, nullptr, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
  return bytes.substr(0, failed == 0 ? size : 0);
}

/// A P-256 key pair that follows from a seed.
class KeyPair {
 public:
  explicit KeyPair(const std::string& seed) {
    // One digest in four billion is past the curve's order.
    for (std::string digest = seed;
         BN_is_zero(scalar_.get()) == 1 || BN_cmp(scalar_.get(), EC_GROUP_get0_order(curve_.get())) >= 0;) {
      digest = hmac(digest, "web push");
      expect_openssl(BN_bin2bn(octets(digest), scalar_bytes, scalar_.get()) != nullptr);
    }
  }

  std::string public_key() const { return times(EC_GROUP_get0_generator(curve_.get())); }

  /// ECDH. Empty if the other key is no point on the curve.
  std::string agree(const std::string& other) const {
    const auto point = owned(EC_POINT_new(curve_.get()), EC_POINT_free);
    if (other.size() != point_bytes ||
        EC_POINT_oct2point(curve_.get(), point.get(), octets(other), other.size(), nullptr) != 1)
      return {};
    return times(point.get()).substr(1, scalar_bytes);
  }

  /// ES256, as a JSON Web Signature has it.
  std::string sign(const std::string& text) const {
    const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "prime256v1", 0);
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, scalar_.get());
    const auto parameters = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
    const auto maker = owned(EVP_PKEY_CTX_new_from_name(nullptr, "EC", nullptr), EVP_PKEY_CTX_free);
    EVP_PKEY* made = nullptr;
    expect_openssl(EVP_PKEY_fromdata_init(maker.get()) == 1 &&
                   EVP_PKEY_fromdata(maker.get(), &made, EVP_PKEY_KEYPAIR, parameters.get()) == 1);
    const auto key = owned(made, EVP_PKEY_free);

    const auto signer = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::string der(EVP_PKEY_get_size(key.get()), '\0');
    std::size_t size = der.size();
    expect_openssl(EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
                   EVP_DigestSign(signer.get(), octets(der), &size, octets(text), text.size()) == 1);
    const unsigned char* start = octets(der);
    const auto parts = owned(d2i_ECDSA_SIG(nullptr, &start, static_cast<long>(size)), ECDSA_SIG_free);
    std::string signature(std::size_t{2} * scalar_bytes, '\0');
    BN_bn2binpad(ECDSA_SIG_get0_r(parts.get()), octets(signature), scalar_bytes);
    BN_bn2binpad(ECDSA_SIG_get0_s(parts.get()), octets(signature) + scalar_bytes, scalar_bytes);
    return signature;
  }

 private:
  std::string times(const EC_POINT* point) const {
    const auto product = owned(EC_POINT_new(curve_.get()), EC_POINT_clear_free);
    std::string bytes(point_bytes, '\0');
    expect_openssl(EC_POINT_mul(curve_.get(), product.get(), nullptr, point, scalar_.get(), nullptr) == 1 &&
                   EC_POINT_point2oct(curve_.get(), product.get(), POINT_CONVERSION_UNCOMPRESSED, octets(bytes),
                                      bytes.size(), nullptr) == point_bytes);
    return bytes;
  }

  const std::unique_ptr<EC_GROUP, void (*)(EC_GROUP*)> curve_ =
      owned(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1), EC_GROUP_free);
  const std::unique_ptr<BIGNUM, void (*)(BIGNUM*)> scalar_ = owned(BN_new(), BN_clear_free);
};

/// RFC 5869, for one block at most.
std::string hkdf(const std::string& salt, const std::string& material, const std::string& info, std::size_t size) {
  return hmac(hmac(salt, material), info + '\1').substr(0, size);
}

std::string seal_aes_gcm(const std::string& key, const std::string& nonce, const std::string& plain) {
  const auto cipher = owned(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  std::string sealed(plain.size() + tag_bytes, '\0');
  unsigned char* const tag = octets(sealed) + plain.size();
  int size = 0;
  expect_openssl(
      EVP_EncryptInit_ex(cipher.get(), EVP_aes_128_gcm(), nullptr, octets(key), octets(nonce)) == 1 &&
      EVP_EncryptUpdate(cipher.get(), octets(sealed), &size, octets(plain), static_cast<int>(plain.size())) == 1 &&
      EVP_EncryptFinal_ex(cipher.get(), tag, &size) == 1 &&
      EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, tag_bytes, tag) == 1);
  return sealed;
}

}  // namespace

Result<std::string> encrypt_push(const std::string& p256dh, const std::string& auth, const std::string& text) {
  const KeyPair own(random_octets(scalar_bytes));
  const std::string browser_key = from_base64url(p256dh);
  const std::string auth_secret = from_base64url(auth);
  const std::string shared = own.agree(browser_key);
  if (shared.empty())
    return std::unexpected(Error{Fault::invalid, "p256dh must be a P-256 key in base64url", "p256dh"});
  if (auth_secret.size() != auth_bytes)
    return std::unexpected(Error{Fault::invalid, "auth must be 16 bytes in base64url", "auth"});
  if (text.size() > longest_push) return fail(Fault::too_large, "a push may have {} bytes at most", longest_push);

  const std::string own_key = own.public_key();
  const std::string salt = random_octets(16);
  const std::string material = hkdf(auth_secret, shared, "WebPush: info\0"s + browser_key + own_key, 32);
  // The header gives the record's size, 4096, and the key's length. A 2 marks the last record.
  return salt + "\0\0\x10\0\x41"s + own_key +
         seal_aes_gcm(hkdf(salt, material, "Content-Encoding: aes128gcm\0"s, 16),
                      hkdf(salt, material, "Content-Encoding: nonce\0"s, 12), text + '\2');
}

std::string push_public_key(const std::string& secret) { return to_base64url(KeyPair(secret).public_key()); }

std::string vapid_authorization(const std::string& secret, const std::string& origin, const std::string& contact,
                                UtcTime now) {
  const KeyPair key(secret);
  const Json claims = {{"aud", origin}, {"exp", to_epoch_ms(now + std::chrono::hours(12)) / 1000}, {"sub", contact}};
  const std::string token = to_base64url(R"({"typ":"JWT","alg":"ES256"})") + "." + to_base64url(json_text(claims));
  return formatted("vapid t={}.{}, k={}", token, to_base64url(key.sign(token)), to_base64url(key.public_key()));
}

}  // namespace watchword::alerts

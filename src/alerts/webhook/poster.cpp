#include "alerts/webhook/poster.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "base/base64.hpp"
#include "base/environment.hpp"
#include "base/format.hpp"
#include "base/url.hpp"
#include "base/version.hpp"

namespace watchword::alerts {
namespace {

/// Only the status counts, so a reply that goes on and on is cut off.
constexpr std::size_t longest_reply = 64 << 10;

const unsigned char* bytes_of(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string_view advice_for(long status) {
  if (status >= 300 && status < 400) return "; redirects are not followed, so give the final address";
  if (status == 401 || status == 403) return "; check that it has the same secret";
  return status == 404 || status == 405 ? "; check the address" : "";
}

Receipt receipt_for(const HttpReply& reply) {
  using namespace std::chrono_literals;
  if (reply.failure == HttpFailure::cancelled)
    return {.error = "the server stopped before the answer came", .cancelled = true};
  if (reply.status >= 200 && reply.status < 300) return {};
  if (reply.status >= 300) {
    return {.error = formatted("the receiver answered {}{}", reply.status, advice_for(reply.status)),
            .gone = reply.status == 410,
            .retry_after = std::clamp(reply.retry_after, 0s, 3600s)};
  }
  if (reply.failure == HttpFailure::timed_out) return {formatted("no answer in {} s", Poster::patience.count())};
  return {reply.failure ? hide_passwords(reply.cause) : formatted("the receiver answered {}", reply.status)};
}

}  // namespace

std::string sign_webhook(const std::string& key, const std::string& id, std::int64_t timestamp,
                         const std::string& body) {
  const std::string content = formatted("{}.{}.{}", id, timestamp, body);
  crypto_auth_hmacsha256_state state;
  std::array<unsigned char, crypto_auth_hmacsha256_BYTES> digest{};
  crypto_auth_hmacsha256_init(&state, bytes_of(key), key.size());
  crypto_auth_hmacsha256_update(&state, bytes_of(content), content.size());
  crypto_auth_hmacsha256_final(&state, digest.data());
  return "v1," + to_base64(std::string(digest.begin(), digest.end()));
}

void Poster::post(const config::Webhook& webhook, const std::string& id, const std::string& body, Done done) {
  const std::int64_t timestamp = to_epoch_ms(utc_now()) / 1000;
  client_.start(
      {.url = webhook.url,
       .headers = {"Content-Type: application/json", "Expect:", formatted("User-Agent: watchword/{}", version),
                   "webhook-id: " + id, formatted("webhook-timestamp: {}", timestamp),
                   "webhook-signature: " + sign_webhook(webhook.key, id, timestamp, body)},
       .body = body,
       .use_proxy = true,
       .authorities = environment_variable("SSL_CERT_FILE"),
       .time_limit = patience,
       .max_reply_bytes = longest_reply},
      [done = std::move(done)](const HttpReply& reply) { done(receipt_for(reply)); });
}

}  // namespace watchword::alerts

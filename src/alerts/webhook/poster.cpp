#include "alerts/webhook/poster.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "base/base64.hpp"
#include "base/environment.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/version.hpp"
#include "base/words.hpp"

namespace watchword::alerts {
namespace {

/// A reply that goes on and on is cut off.
constexpr std::size_t longest_reply = 64 << 10;

const unsigned char* bytes_of(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string_view advice_for(long status) {
  if (status >= 300 && status < 400) return "; redirects are not followed, so give the final address";
  if (status == 401 || status == 403) return "; check that it has the same secret or token";
  return status == 404 || status == 405 ? "; check the address" : "";
}

/// Empty if the reply is not JSON, or has no text or number there.
std::string text_in_reply(const HttpReply& reply, const std::string& pointer) {
  constexpr std::size_t most_characters = 200;
  const Json body = Json::parse(reply.body, nullptr, false);
  const Json::json_pointer place(pointer);
  if (pointer.empty() || !body.contains(place)) return {};
  if (body[place].is_number_integer()) return body[place].dump();
  if (!body[place].is_string()) return {};
  std::string text(first_characters(body[place].get<std::string>(), most_characters));
  std::erase_if(text, [](unsigned char letter) { return letter < ' '; });
  return text;
}

/// As Telegram, ntfy and Discord give it.
std::string reason_in(const HttpReply& reply) {
  for (const char* pointer : {"/description", "/error", "/message"}) {
    if (const std::string reason = text_in_reply(reply, pointer); !reason.empty())
      return " (" + hide_passwords(reason) + ")";
  }
  return {};
}

Receipt receipt_for(const HttpReply& reply) {
  using namespace std::chrono_literals;
  if (reply.failure == HttpFailure::cancelled)
    return {.error = "the server stopped before the answer came", .cancelled = true};
  if (reply.status >= 200 && reply.status < 300) return {};
  if (reply.status >= 300) {
    return {
        .error = formatted("the receiver answered {}{}{}", reply.status, reason_in(reply), advice_for(reply.status)),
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

void Poster::post(Request request, Done done) {
  HttpCall call = std::exchange(request.call, {});
  call.headers.emplace_back("Expect:");
  if (std::ranges::none_of(call.headers,
                           [](const std::string& line) { return to_lower(line).starts_with("user-agent:"); }))
    call.headers.push_back(formatted("User-Agent: watchword/{}", version));
  call.use_proxy = true;
  call.authorities = environment_variable("SSL_CERT_FILE");
  call.time_limit = patience;
  call.max_reply_bytes = longest_reply;
  client_.start(std::move(call),
                [this, request = std::move(request), done = std::move(done)](const HttpReply& reply) mutable {
                  if (request.fallback && !reply.failure && (reply.status == 400 || reply.status == 413)) {
                    request.call = *std::exchange(request.fallback, {});
                    return post(std::move(request), std::move(done));
                  }
                  if (request.edits && (reply.status == 400 || reply.status == 404)) return done({});
                  Receipt receipt = receipt_for(reply);
                  receipt.gone |= request.is_push && reply.status == 404;
                  if (receipt.error.empty()) receipt.remote = text_in_reply(reply, request.id_pointer);
                  done(receipt);
                });
}

}  // namespace watchword::alerts

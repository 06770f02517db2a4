#include "alerts/webhook/poster.hpp"

#include <curl/curl.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/base64.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/version.hpp"

namespace watchword::alerts {
namespace {

constexpr std::size_t longest_reply = 64 << 10;

const unsigned char* bytes_of(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string_view advice_for(long status) {
  if (status >= 300 && status < 400) return "; redirects are not followed, so give the final address";
  if (status == 401 || status == 403) return "; check that it has the same secret";
  return status == 404 || status == 405 ? "; check the address" : "";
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

struct Poster::Transfer {
  /// Only the status counts, so a reply that goes on and on is cut off.
  static std::size_t discard(char* /*bytes*/, std::size_t /*one*/, std::size_t count, void* self) {
    return (static_cast<Transfer*>(self)->received += count) > longest_reply ? 0 : count;
  }

  void add_header(const std::string& line) { headers.reset(curl_slist_append(headers.release(), line.c_str())); }

  Receipt receipt(CURLcode code) const {
    long status = 0;
    curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status >= 200 && status < 300) return {};
    if (status < 200) {
      if (code == CURLE_OPERATION_TIMEDOUT) return {formatted("no answer in {} s", patience.count())};
      const std::string_view said = trim(explanation.data());
      return {hide_passwords(said.empty() || !is_utf8(said) ? curl_easy_strerror(code) : said) +
              (code == CURLE_PEER_FAILED_VERIFICATION ? " (SSL_CERT_FILE names the certificates to trust)" : "")};
    }
    curl_off_t seconds = 0;
    curl_easy_getinfo(easy.get(), CURLINFO_RETRY_AFTER, &seconds);
    return {.error = formatted("the receiver answered {}{}", status, advice_for(status)),
            .gone = status == 410,
            .retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 3600))};
  }

  Done done;
  std::string body;
  std::size_t received = 0;
  std::array<char, CURL_ERROR_SIZE> explanation{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

Poster::Poster()
    : multi_((curl_global_init(CURL_GLOBAL_DEFAULT), curl_multi_init()),
             [](void* multi) { curl_multi_cleanup(multi); }) {}

Poster::~Poster() { cancel(); }

void Poster::post(const config::Webhook& webhook, const std::string& id, const std::string& body, Done done) {
  Transfer& transfer = transfers_.emplace_back(std::move(done), body);
  const std::int64_t timestamp = to_epoch_ms(utc_now()) / 1000;
  transfer.add_header("Content-Type: application/json");
  transfer.add_header("Expect:");
  transfer.add_header(formatted("User-Agent: watchword/{}", version));
  transfer.add_header("webhook-id: " + id);
  transfer.add_header(formatted("webhook-timestamp: {}", timestamp));
  transfer.add_header("webhook-signature: " + sign_webhook(webhook.key, id, timestamp, body));

  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(transfer.easy.get(), option, value); };
  set(CURLOPT_URL, webhook.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTPHEADER, transfer.headers.get());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  set(CURLOPT_POSTFIELDS, transfer.body.data());
  set(CURLOPT_TIMEOUT, static_cast<long>(patience.count()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Or a name look-up that hangs would hold up the others.
  set(CURLOPT_ERRORBUFFER, transfer.explanation.data());
  set(CURLOPT_WRITEFUNCTION, &Transfer::discard);
  set(CURLOPT_WRITEDATA, &transfer);
  if (const char* bundle = std::getenv("SSL_CERT_FILE"); bundle != nullptr && *bundle != '\0')
    set(CURLOPT_CAINFO, bundle);
  curl_multi_add_handle(multi_.get(), transfer.easy.get());
}

bool Poster::run(std::chrono::milliseconds longest) {
  int count = 0;
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(longest.count()), nullptr);
  curl_multi_perform(multi_.get(), &count);
  bool ended = false;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    const auto transfer =
        std::ranges::find(transfers_, message->easy_handle, [](const Transfer& each) { return each.easy.get(); });
    const Receipt receipt = transfer->receipt(message->data.result);
    const Done done = std::move(transfer->done);
    curl_multi_remove_handle(multi_.get(), transfer->easy.get());
    transfers_.erase(transfer);
    done(receipt);
    ended = true;
  }
  return ended;
}

void Poster::wake() { curl_multi_wakeup(multi_.get()); }

void Poster::cancel() {
  for (const Transfer& transfer : std::exchange(transfers_, {})) {
    curl_multi_remove_handle(multi_.get(), transfer.easy.get());
    transfer.done({.error = "the server stopped before the answer came", .cancelled = true});
  }
}

}  // namespace watchword::alerts

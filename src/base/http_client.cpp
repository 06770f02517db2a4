#include "base/http_client.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace watchword {
namespace {

CURLM* open_multi() {
  [[maybe_unused]] static const CURLcode prepared = curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_multi_init();
}

HttpFailure classify_failure(CURLcode code, long system_error) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return HttpFailure::timed_out;
    case CURLE_COULDNT_RESOLVE_HOST:
      return HttpFailure::unknown_host;
    case CURLE_COULDNT_CONNECT:
      return system_error == ECONNREFUSED ? HttpFailure::refused : HttpFailure::unreachable;
    case CURLE_SSL_CONNECT_ERROR:
      return HttpFailure::no_tls;
    case CURLE_UNSUPPORTED_PROTOCOL:  // As curl calls a reply with no HTTP status line.
    case CURLE_WEIRD_SERVER_REPLY:
      return HttpFailure::not_http;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
      return HttpFailure::hung_up;
    case CURLE_FILESIZE_EXCEEDED:
      return HttpFailure::too_large;
    default:
      return HttpFailure::other;
  }
}

}  // namespace

/// A call in progress. curl holds its address, so it never moves.
class HttpClient::Transfer {
 public:
  Transfer(HttpCall call, Done done) : call_(std::move(call)), done_(std::move(done)) {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Or giving up would wait for a name look-up that hangs.
    set(CURLOPT_ERRORBUFFER, explanation_.data());
    set_request();
    set_route();
    set_trust();
    set_reception();
  }

  CURL* handle() const { return easy_.get(); }
  Done take_done() { return std::move(done_); }

  HttpReply take_reply(CURLcode code) {
    if (code != CURLE_OK) explain(received_ > call_.max_reply_bytes ? CURLE_FILESIZE_EXCEEDED : code);
    reply_.status = get<long>(CURLINFO_RESPONSE_CODE);
    reply_.retry_after = std::chrono::seconds(get<curl_off_t>(CURLINFO_RETRY_AFTER));
    reply_.asked_for_digest = (get<long>(CURLINFO_HTTPAUTH_AVAIL) & CURLAUTH_DIGEST) != 0;
    for (curl_header* each = nullptr; (each = curl_easy_nextheader(handle(), CURLH_HEADER, -1, each)) != nullptr;) {
      reply_.headers.emplace(to_lower(each->name), each->value);
    }
    if (const auto date = reply_.headers.find("date"); date != reply_.headers.end()) {
      const std::chrono::seconds since_epoch(curl_getdate(date->second.c_str(), nullptr));
      if (since_epoch.count() >= 0) reply_.date = std::chrono::sys_seconds(since_epoch);
    }
    return std::move(reply_);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(handle(), option, value); }

  template <class T>
  T get(CURLINFO what) const {
    T value = 0;
    curl_easy_getinfo(handle(), what, &value);
    return value;
  }

  void set_request() {
    set(CURLOPT_URL, call_.url.c_str());
    set(CURLOPT_USERAGENT, "watchword");
    for (const std::string& line : call_.headers) headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (call_.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call_.body->size()));
      set(CURLOPT_POSTFIELDS, call_.body->data());
    }
    if (!call_.method.empty()) set(CURLOPT_CUSTOMREQUEST, call_.method.c_str());
    if (!call_.bearer_token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, call_.bearer_token.c_str());
    }
    if (!call_.digest_username.empty()) {
      // Without ONLY, curl opens with an empty body, which a camera that wants no digest takes for a bad request.
      set(CURLOPT_HTTPAUTH, CURLAUTH_DIGEST | CURLAUTH_ONLY);
      set(CURLOPT_USERNAME, call_.digest_username.c_str());
      set(CURLOPT_PASSWORD, call_.digest_password.c_str());
    }
  }

  void set_route() {
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    if (!call_.use_proxy) set(CURLOPT_PROXY, "");
    if (call_.follow_redirects) {
      set(CURLOPT_FOLLOWLOCATION, 1L);
      set(CURLOPT_MAXREDIRS, 10L);
      set(CURLOPT_REDIR_PROTOCOLS_STR, call_.url.starts_with("http:") ? "http,https" : "https");
    }
  }

  void set_trust() {
    if (!call_.authorities.empty()) {
      set(CURLOPT_CAINFO, call_.authorities.c_str());
      set(CURLOPT_PROXY_CAINFO, call_.authorities.c_str());
    }
    if (call_.pinned_key) {
      set(CURLOPT_SSL_VERIFYPEER, 0L);
      set(CURLOPT_PINNEDPUBLICKEY, ("sha256//" + *call_.pinned_key).c_str());
    }
    if (call_.pinned_key || !call_.check_host_name) set(CURLOPT_SSL_VERIFYHOST, 0L);
  }

  void set_reception() {
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(call_.connect_limit.count()));
    set(CURLOPT_TIMEOUT, static_cast<long>(call_.time_limit.count()));
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    if (call_.receive) {
      // The head may tell already that the body is not worth taking.
      set(CURLOPT_FAILONERROR, 1L);
      set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(call_.max_reply_bytes));
    }
  }

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* self) {
    return static_cast<Transfer*>(self)->keep({data, count}) ? count : CURL_WRITEFUNC_ERROR;
  }

  bool keep(std::string_view piece) {
    received_ += piece.size();
    if (received_ > call_.max_reply_bytes) return false;
    if (call_.receive) return call_.receive(piece, std::max(get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), {}));
    reply_.body += piece;
    return true;
  }

  void explain(CURLcode code) {
    const std::string_view said = trim(explanation_.data());
    reply_.failure = classify_failure(code, get<long>(CURLINFO_OS_ERRNO));
    reply_.summary = curl_easy_strerror(code);
    reply_.cause = said.empty() || !is_utf8(said) ? reply_.summary : said;
    if (code == CURLE_PEER_FAILED_VERIFICATION) reply_.cause += " (SSL_CERT_FILE names the certificates to trust)";
  }

  const HttpCall call_;
  Done done_;
  HttpReply reply_;
  std::uint64_t received_ = 0;
  std::array<char, CURL_ERROR_SIZE> explanation_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

HttpClient::HttpClient() : multi_(open_multi(), [](void* multi) { curl_multi_cleanup(multi); }) {}

HttpClient::~HttpClient() { cancel(); }

HttpReply HttpClient::perform(HttpCall call, const std::stop_token& stop) {
  std::optional<HttpReply> reply;
  start(std::move(call), [&](HttpReply ended) { reply = std::move(ended); });
  const std::stop_callback waker(stop, [this] { wake(); });
  while (!reply && !stop.stop_requested()) run(std::chrono::seconds(1));
  if (!reply) cancel();
  return std::move(*reply);
}

void HttpClient::start(HttpCall call, Done done) {
  curl_multi_add_handle(multi_.get(), transfers_.emplace_back(std::move(call), std::move(done)).handle());
}

bool HttpClient::run(std::chrono::milliseconds longest) {
  int count = 0;
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(longest.count()), nullptr);
  if (const CURLMcode code = curl_multi_perform(multi_.get(), &count); code != CURLM_OK) {
    end_all({.failure = HttpFailure::other, .summary = curl_multi_strerror(code), .cause = curl_multi_strerror(code)});
    return true;
  }
  bool ended = false;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    const auto transfer = std::ranges::find(transfers_, message->easy_handle, &Transfer::handle);
    HttpReply reply = transfer->take_reply(message->data.result);
    const Done done = transfer->take_done();
    curl_multi_remove_handle(multi_.get(), transfer->handle());
    transfers_.erase(transfer);
    done(std::move(reply));
    ended = true;
  }
  return ended;
}

void HttpClient::wake() { curl_multi_wakeup(multi_.get()); }

void HttpClient::cancel() { end_all({.failure = HttpFailure::cancelled}); }

void HttpClient::end_all(const HttpReply& reply) {
  for (Transfer& transfer : std::exchange(transfers_, {})) {
    curl_multi_remove_handle(multi_.get(), transfer.handle());
    transfer.take_done()(reply);
  }
}

}  // namespace watchword

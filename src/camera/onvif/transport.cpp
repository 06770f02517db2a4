#include "camera/onvif/transport.hpp"

#include <curl/curl.h>

#include <memory>

namespace watchword::onvif {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{1} << 20;

template <class T, auto Release>
using CurlOwner = std::unique_ptr<T, decltype([](T* handle) { Release(handle); })>;

std::size_t append_reply(char* data, std::size_t /*one*/, std::size_t count, void* reply) {
  std::string& body = *static_cast<std::string*>(reply);
  if (body.size() + count > max_reply_bytes) return CURL_WRITEFUNC_ERROR;
  body.append(data, count);
  return count;
}

/// Unlike curl_easy_perform, this can be stopped at once.
CURLcode perform(CURL* easy, const std::stop_token& stop) {
  const CurlOwner<CURLM, curl_multi_cleanup> multi(curl_multi_init());
  const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi.get()); });
  curl_multi_add_handle(multi.get(), easy);
  int running = 1;
  while (!stop.stop_requested() && curl_multi_perform(multi.get(), &running) == CURLM_OK && running > 0) {
    curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
  }
  int unread = 0;
  const CURLMsg* done = curl_multi_info_read(multi.get(), &unread);
  const CURLcode code = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle(multi.get(), easy);
  return code;
}

std::unexpected<Error> explain_transfer(CURL* easy, CURLcode code, const Url& url) {
  long cause = 0;
  curl_easy_getinfo(easy, CURLINFO_OS_ERRNO, &cause);
  switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
      return fail(Fault::cancelled, "gave up waiting for {}; try again", url.host);
    case CURLE_OPERATION_TIMEDOUT:
      return fail(Fault::expired, "{} did not answer in {} s; check the address, and that the camera is on", url.host,
                  call_limit.count());
    case CURLE_COULDNT_RESOLVE_HOST:
      return fail(Fault::unavailable, "no host is named {}; check the spelling, or give its IP address",
                  host_name(url));
    case CURLE_COULDNT_CONNECT:
      if (cause != ECONNREFUSED) return fail(Fault::unavailable, "{} cannot be reached; check the address", url.host);
      return fail(Fault::unavailable,
                  "{} refused the connection; turn ONVIF on in the camera, and check its port (often 80, 8000, 2020 "
                  "or 8899)",
                  url.host);
    case CURLE_WRITE_ERROR:
      return fail(Fault::unavailable, "{} sent a reply of more than 1 MiB, so it may not be an ONVIF camera", url.host);
    case CURLE_UNSUPPORTED_PROTOCOL:  // As curl calls a reply with no HTTP status line.
    case CURLE_WEIRD_SERVER_REPLY:
      return fail(Fault::unavailable, "{} does not speak HTTP; give the camera's ONVIF port, not its RTSP port",
                  url.host);
    case CURLE_SSL_CONNECT_ERROR:
      return fail(Fault::unavailable, "{} did not agree to TLS; try http://", url.host);
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
      return fail(Fault::unavailable, "{} hung up before it had answered; check that this is its ONVIF port", url.host);
    default:
      return fail(Fault::unavailable, "{}: {}", url.host, curl_easy_strerror(code));
  }
}

std::optional<UtcTime> date_header(CURL* easy) {
  curl_header* header = nullptr;
  if (curl_easy_header(easy, "Date", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) return std::nullopt;
  const std::time_t seconds = curl_getdate(header->value, nullptr);
  return seconds < 0 ? std::nullopt : std::optional<UtcTime>(std::chrono::sys_seconds(std::chrono::seconds(seconds)));
}

}  // namespace

Result<HttpReply> post_soap(const std::string& url, const Login& login, const std::string& action,
                            const std::string& message, const std::stop_token& stop) {
  CertificateCheck check(*parse_url(url), login.trust);
  const CertificateCheck::Scope checked(&check);
  const std::string type = formatted("Content-Type: application/soap+xml; charset=utf-8; action=\"{}\"", action);
  const CurlOwner<curl_slist, curl_slist_free_all> headers(curl_slist_append(nullptr, type.c_str()));
  const CurlOwner<CURL, curl_easy_cleanup> easy(curl_easy_init());
  HttpReply reply;
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(easy.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");
  set(CURLOPT_USERAGENT, "watchword");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDS, message.c_str());
  set(CURLOPT_TIMEOUT, static_cast<long>(call_limit.count()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);      // Or giving up would wait for a name look-up that hangs.
  set(CURLOPT_SSL_VERIFYHOST, 0L);  // The check does that, since a pinned certificate may bear any name.
  set(CURLOPT_WRITEFUNCTION, &append_reply);
  set(CURLOPT_WRITEDATA, &reply.body);
  if (!login.username.empty()) {
    // Without ONLY, curl opens with an empty body, which a camera that wants no digest takes for a bad request.
    set(CURLOPT_HTTPAUTH, CURLAUTH_DIGEST | CURLAUTH_ONLY);
    set(CURLOPT_USERNAME, login.username.c_str());
    set(CURLOPT_PASSWORD, login.password.c_str());
  }
  if (const CURLcode code = perform(easy.get(), stop); code != CURLE_OK) {
    if (check.refusal()) return std::unexpected(*check.refusal());
    return explain_transfer(easy.get(), code, *parse_url(url));
  }
  long offered = 0;
  curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(easy.get(), CURLINFO_HTTPAUTH_AVAIL, &offered);
  reply.asked_for_digest = (offered & CURLAUTH_DIGEST) != 0;
  reply.date = date_header(easy.get());
  return reply;
}

}  // namespace watchword::onvif

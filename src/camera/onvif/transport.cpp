#include "camera/onvif/transport.hpp"

namespace watchword::onvif {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{1} << 20;

std::unexpected<Error> explain_transfer(const HttpReply& reply, const Url& url) {
  switch (*reply.failure) {
    case HttpFailure::cancelled:
      return fail(Fault::cancelled, "gave up waiting for {}; try again", url.host);
    case HttpFailure::timed_out:
      return fail(Fault::expired, "{} did not answer in {} s; check the address, and that the camera is on", url.host,
                  call_limit.count());
    case HttpFailure::unknown_host:
      return fail(Fault::unavailable, "no host is named {}; check the spelling, or give its IP address",
                  host_name(url));
    case HttpFailure::unreachable:
      return fail(Fault::unavailable, "{} cannot be reached; check the address", url.host);
    case HttpFailure::refused:
      return fail(Fault::unavailable,
                  "{} refused the connection; turn ONVIF on in the camera, and check its port (often 80, 8000, 2020 "
                  "or 8899)",
                  url.host);
    case HttpFailure::too_large:
      return fail(Fault::unavailable, "{} sent a reply of more than 1 MiB, so it may not be an ONVIF camera", url.host);
    case HttpFailure::not_http:
      return fail(Fault::unavailable, "{} does not speak HTTP; give the camera's ONVIF port, not its RTSP port",
                  url.host);
    case HttpFailure::no_tls:
      return fail(Fault::unavailable, "{} did not agree to TLS; try http://", url.host);
    case HttpFailure::hung_up:
      return fail(Fault::unavailable, "{} hung up before it had answered; check that this is its ONVIF port", url.host);
    default:
      return fail(Fault::unavailable, "{}: {}", url.host, reply.summary);
  }
}

}  // namespace

Result<HttpReply> post_soap(const std::string& url, const Login& login, const std::string& action,
                            const std::string& message, const std::stop_token& stop) {
  const Url parts = *parse_url(url);
  CertificateCheck check(parts, login.trust);
  const CertificateCheck::Scope checked(&check);
  HttpReply reply = HttpClient().perform(
      {.url = url,
       .headers = {formatted("Content-Type: application/soap+xml; charset=utf-8; action=\"{}\"", action)},
       .body = message,
       .digest_username = login.username,
       .digest_password = login.password,
       .check_host_name = false,  // The check does that, since a pinned certificate may bear any name.
       .time_limit = call_limit,
       .max_reply_bytes = max_reply_bytes},
      stop);
  if (!reply.failure) return reply;
  if (check.refusal()) return std::unexpected(*check.refusal());
  return explain_transfer(reply, parts);
}

}  // namespace watchword::onvif

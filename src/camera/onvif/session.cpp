#include "camera/onvif/session.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/text.hpp"

namespace watchword::onvif {
namespace {

constexpr std::chrono::seconds clock_tolerance{2};

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string base64(std::string bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::string sha1(std::string bytes) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(bytes_of(bytes), bytes.size(), bytes_of(digest));
  return digest;
}

std::string security_header(const Login& login, UtcTime now) {
  const std::string nonce = random_bytes(16);
  const std::string created = format_rfc3339(now);
  return formatted(R"(<Security xmlns="{0}-wssecurity-secext-1.0.xsd"><UsernameToken>{1})"
                   R"(<Password Type="{0}-username-token-profile-1.0#PasswordDigest">{2}</Password>)"
                   R"(<Nonce EncodingType="{0}-soap-message-security-1.0#Base64Binary">{3}</Nonce>)"
                   R"(<Created xmlns="{0}-wssecurity-utility-1.0.xsd">{4}</Created>)"
                   R"(</UsernameToken></Security>)",
                   "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss", text_element("Username", login.username),
                   base64(sha1(nonce + created + login.password)), base64(nonce), created);
}

Xml body_of(const HttpReply& reply) { return Xml::parse(reply.body)["Envelope"]["Body"]; }

/// The most exact of the fault's nested codes, without its prefix.
std::string fault_code(const Xml& fault) {
  std::string code = fault["faultcode"].text();
  for (Xml level = fault["Code"]; level; level = level["Subcode"]) code = level["Value"].text();
  return code.substr(code.find(':') + 1, 64);
}

std::string fault_reason(const Xml& fault) {
  std::string reason = (fault["Reason"] ? fault["Reason"]["Text"] : fault["faultstring"]).text().substr(0, 200);
  std::ranges::replace_if(reason, [](unsigned char letter) { return letter < ' '; }, ' ');
  return reason;
}

bool refuses_login(const HttpReply& reply) {
  if (reply.status == 401) return true;
  const Xml fault = body_of(reply)["Fault"];
  const std::string said = to_lower(fault_code(fault) + " " + fault_reason(fault));
  return std::ranges::any_of(std::array{"notauthorized", "not authorized", "failedauthentication", "invalidsecurity",
                                        "messageexpired", "failedcheck"},
                             [&](const char* sign) { return said.contains(sign); });
}

bool asks_only_for_basic(const HttpReply& reply) {
  const auto challenge = reply.headers.find("www-authenticate");
  return !reply.asked_for_digest && challenge != reply.headers.end() &&
         to_lower(challenge->second).starts_with("basic");
}

std::optional<UtcTime> read_time(const Xml& time) {
  const auto part = [&](const char* group, const char* name) {
    return static_cast<int>(std::clamp(time[group][name].number().value_or(-1), -1.0, 9999.0));
  };
  return parse_rfc3339(formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.500Z", part("Date", "Year"),
                                 part("Date", "Month"), part("Date", "Day"), part("Time", "Hour"),
                                 part("Time", "Minute"), part("Time", "Second")));
}

Result<Xml> read_response(const HttpReply& reply, const std::string& url, std::string_view operation) {
  const Xml body = body_of(reply);
  if (const Xml fault = body["Fault"]) {
    const std::string code = fault_code(fault);
    return fail(code == "NoToken" ? Fault::not_found : Fault::conflict, "the camera refused {}: {} ({})", operation,
                fault_reason(fault), code);
  }
  if (Xml response = body[formatted("{}Response", operation)]) return response;
  return fail(Fault::unavailable,
              "the reply of {} is not ONVIF (HTTP status {}); turn ONVIF on in the camera, and check the port",
              hide_url_password(url), reply.status);
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  RAND_bytes(bytes_of(bytes), static_cast<int>(count));
  return bytes;
}

Result<> Session::read_clock(const std::stop_token& stop) {
  const auto reply = send(device(), "GetSystemDateAndTime", "", false, stop);
  if (!reply) return std::unexpected(reply.error());
  auto time = read_time(body_of(*reply)["GetSystemDateAndTimeResponse"]["SystemDateAndTime"]["UTCDateTime"]);
  // A camera that wants a login even for this still dates its refusal.
  if (!time) time = reply->date;
  clock_known_ = time.has_value();
  clock_ahead_ = std::chrono::round<std::chrono::seconds>(time.value_or(utc_now()) - utc_now());
  return {};
}

Result<Xml> Session::call(const Port& port, std::string_view operation, std::string_view arguments,
                          const std::stop_token& stop) {
  const auto attempt = [&](bool with_token) { return send(port, operation, arguments, with_token, stop); };
  const bool with_token = takes_token_ && !endpoint_.login.username.empty();
  const std::chrono::seconds assumed = clock_ahead_;
  auto reply = attempt(with_token);
  const auto refused = [&] { return reply && refuses_login(*reply); };

  // Cameras lock an account after a few wrong logins, so a call is made again only if something is different.
  if (with_token && refused() && read_clock(stop) &&
      std::chrono::abs(clock_ahead_.load() - assumed) > clock_tolerance) {
    reply = attempt(true);
  }
  if (with_token && refused() && reply->asked_for_digest) {
    reply = attempt(false);
    if (reply && !refused()) takes_token_ = false;
  }
  if (refused() && asks_only_for_basic(*reply) && !endpoint_.login.username.empty()) {
    return std::unexpected(Error{Fault::unavailable,
                                 formatted("{} asks for a Basic login, which would send the password readably; set its "
                                           "web or ONVIF authentication to digest, and check the password",
                                           parse_url(endpoint_.url)->host),
                                 "password"});
  }
  if (refused()) return std::unexpected(Error{Fault::unavailable, explain_refusal(), "password"});
  return reply.and_then([&](const HttpReply& answer) { return read_response(answer, port.url, operation); });
}

Result<HttpReply> Session::send(const Port& port, std::string_view operation, std::string_view arguments,
                                bool with_token, const std::stop_token& stop) const {
  const std::string headers =
      (with_token ? security_header(endpoint_.login, utc_now() + clock_ahead_.load()) : "") + port.headers;
  const std::string message = formatted(
      R"(<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" )"
      R"(xmlns:tt="http://www.onvif.org/ver10/schema">{0}<s:Body><{1} xmlns="{2}">{3}</{1}></s:Body></s:Envelope>)",
      headers.empty() ? "" : "<s:Header>" + headers + "</s:Header>", operation, port.space, arguments);
  return post_soap(port.url, endpoint_.login,
                   port.action.empty() ? formatted("{}/{}", port.space, operation) : port.action, message, stop);
}

std::string Session::explain_refusal() const {
  const std::string host = parse_url(endpoint_.url)->host;
  if (endpoint_.login.username.empty()) return formatted("{} needs a username and password", host);
  const std::chrono::seconds error = std::chrono::abs(clock_ahead_.load());
  std::string clock;
  if (!clock_known_) {
    clock = ". It does not tell the time, so also check that its clock is right";
  } else if (error > std::chrono::minutes(1)) {
    clock = formatted(". Its clock is {} min off, which was allowed for; if the login is right, set the clock",
                      std::chrono::round<std::chrono::minutes>(error).count());
  }
  return formatted(
      "{} refused the login; check the username and password (many cameras keep separate accounts for ONVIF){}", host,
      clock);
}

}  // namespace watchword::onvif

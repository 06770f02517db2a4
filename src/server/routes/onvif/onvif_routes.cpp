#include "access/certificate_pins.hpp"
#include "base/text.hpp"
#include "camera/onvif/device.hpp"
#include "camera/onvif/discovery.hpp"
#include "camera/onvif/service.hpp"
#include "server/routes/onvif/body_reader.hpp"
#include "server/routes/onvif/ptz_routes.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

constexpr std::size_t max_typed = 1024;

json describe_stream(const onvif::Stream& stream) {
  const onvif::Profile& profile = stream.profile;
  return {{"profile", profile.token}, {"name", profile.name},     {"url", stream.url},  {"codec", profile.codec},
          {"width", profile.width},   {"height", profile.height}, {"fps", profile.fps}, {"ptz", !!profile.ptz}};
}

/// That a camera fails the test is the answer, and not an error.
Response list_streams(const Result<onvif::Endpoint>& endpoint, const std::stop_token& stop) {
  const auto result = endpoint.and_then([&](const onvif::Endpoint& read) { return onvif::survey(read, stop); });
  const onvif::Survey found = result.value_or(onvif::Survey());
  json streams = json::array();
  for (const onvif::Stream& stream : found.streams) streams.push_back(describe_stream(stream));
  return json_reply({{"ok", result.has_value()},
                     {"error", text_or_null(result ? "" : result.error().message)},
                     {"url", endpoint ? hide_url_password(endpoint->url) : ""},
                     {"manufacturer", found.manufacturer},
                     {"model", found.model},
                     {"streams", streams}});
}

Response list_devices(const std::string& address, const std::stop_token& stop) {
  const auto sightings = onvif::discover(address, stop);
  if (!sightings) return error_reply(sightings.error());
  json devices = json::array();
  for (const auto& [url, name, hardware] : *sightings) {
    devices.push_back({{"url", url}, {"name", name}, {"hardware", hardware}});
  }
  return json_reply({{"devices", devices}});
}

using LookupReply = std::function<Response(const std::stop_token&)>;

Result<LookupReply> read_streams_request(const Trust& trust, const Call& call) {
  BodyReader body(call.body, {"address", "username", "password"});
  const std::string address = body.text("address", max_typed);
  if (address.empty()) body.refuse("address", "is needed, such as 192.168.1.9 or camera:8000");
  const onvif::Login login{std::string(trim(body.text("username", max_typed))), body.text("password", max_typed),
                           trust};
  return body.give<LookupReply>(std::bind_front(list_streams, onvif::read_endpoint(address, login)));
}

Result<LookupReply> read_discover_request(const Call& call) {
  BodyReader body(call.body, {"address"});
  return body.give<LookupReply>(std::bind_front(list_devices, body.text("address", max_typed)));
}

void look_up(onvif::Service& service, const std::function<Result<LookupReply>(const Call&)>& read, const Call& call) {
  const auto exchange = call.exchange;
  const auto reply = read(call);
  if (!reply) return exchange->respond(error_reply(reply.error()));
  service.look_up([exchange, reply = *reply](const std::stop_token& stop) { exchange->respond(reply(stop)); },
                  [exchange](const Error& error) { exchange->respond(error_reply(error)); }, exchange->watch_client());
}

}  // namespace

void add_onvif_routes(Router& router, const Backend& backend) {
  const auto service = std::ref(*backend.onvif);
  router.add("POST", "/api/v1/onvif/discover", std::bind_front(look_up, service, read_discover_request));
  const auto read_streams = std::bind_front(read_streams_request, backend.certificates->trust());
  router.add("POST", "/api/v1/onvif/streams", std::bind_front(look_up, service, read_streams));
  add_ptz_routes(router, backend);
}

}  // namespace watchword::server

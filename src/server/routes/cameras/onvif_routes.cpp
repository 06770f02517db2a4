// Finding ONVIF cameras and their streams.
#include "base/text.hpp"
#include "camera/onvif/device.hpp"
#include "camera/onvif/discovery.hpp"
#include "camera/onvif/service.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

constexpr int max_typed = 1024;

void describe_stream(JsonObject& out, const onvif::Stream& stream) {
  const onvif::Profile& profile = stream.profile;
  out.name("OnvifStream");
  out.add("profile", profile.token, "For the camera's onvif_profile");
  out.add("name", profile.name);
  out.add("url", stream.url);
  out.add("codec", profile.codec);
  out.add("width", profile.width);
  out.add("height", profile.height);
  out.add("fps", profile.fps);
  out.add("ptz", !!profile.ptz);
}

/// That a camera fails the test is the answer, and not an error.
struct SurveyAnswer {
  std::string url;
  Result<onvif::Survey> survey;
};

void describe_survey(JsonObject& out, const SurveyAnswer& answer) {
  const onvif::Survey found = answer.survey.value_or(onvif::Survey());
  out.name("OnvifSurvey");
  out.add("ok", answer.survey.has_value());
  out.add("error", text_or_null(answer.survey.error_or(Error()).message));
  out.add("url", answer.url, "For the camera's onvif_url");
  out.add("manufacturer", found.manufacturer);
  out.add("model", found.model);
  out.add("streams", found.streams, describe_stream);
}

void describe_device(JsonObject& out, const onvif::FoundDevice& device) {
  out.name("OnvifDevice");
  out.add("url", device.url);
  out.add("name", device.name);
  out.add("hardware", device.hardware);
}

void describe_devices(JsonObject& out, const std::vector<onvif::FoundDevice>& devices) {
  out.add("devices", devices, describe_device, "Those that answered within two seconds");
}

struct SurveyRequest {
  std::string address;
  std::string username;
  std::string password;
};

void read_survey_request(Input& in, SurveyRequest& request) {
  in.body("address", request.address, {.about = "A host, host:port or URL", .required = true, .most = max_typed});
  in.require(!request.address.empty(), "address", "is needed, such as 192.168.1.9 or camera:8000");
  in.body("username", request.username, {.most = max_typed});
  in.body("password", request.password, {.most = max_typed});
}

void read_discovery_address(Input& in, std::string& address) {
  in.allow_no_body();
  in.body("address", address,
          {.about = "A host or host:port (UDP, 3702 by default). Absent or blank for multicast", .most = max_typed});
}

void look_up(onvif::Service& onvif, const Call& call, std::function<Response(const std::stop_token&)> reply) {
  const auto exchange = call.exchange;
  onvif.look_up([exchange, reply = std::move(reply)](const std::stop_token& stop) { exchange->respond(reply(stop)); },
                [exchange](const Error& error) { exchange->respond(error_reply(error)); }, exchange->watch_client());
}

void list_streams(onvif::Service& onvif, const Trust& trust, const Call& call, const SurveyRequest& request) {
  const auto endpoint =
      onvif::read_endpoint(request.address, {std::string(trim(request.username)), request.password, trust});
  look_up(onvif, call, [endpoint](const std::stop_token& stop) {
    const SurveyAnswer answer{
        endpoint ? hide_url_password(endpoint->url) : "",
        endpoint.and_then([&](const onvif::Endpoint& read) { return onvif::survey(read, stop); })};
    return json_reply(to_json(answer, describe_survey));
  });
}

void list_devices(onvif::Service& onvif, const Call& call, const std::string& address) {
  look_up(onvif, call, [address](const std::stop_token& stop) {
    const auto devices = onvif::discover(address, stop);
    return devices ? json_reply(to_json(*devices, describe_devices)) : error_reply(devices.error());
  });
}

}  // namespace

void add_onvif_routes(Router& router, onvif::Service& onvif, const Trust& trust) {
  router.add({"POST", "/api/v1/onvif/discover", Right::owner, On::network, "discoverCameras",
              "Search the server's networks for ONVIF cameras, or ask one address"},
             read_discovery_address, std::bind_front(list_devices, std::ref(onvif)), describe_devices);
  router.add({"POST", "/api/v1/onvif/streams", Right::owner, On::network, "listOnvifStreams",
              "Ask an ONVIF camera for its streams"},
             read_survey_request, std::bind_front(list_streams, std::ref(onvif), trust), describe_survey);
}

}  // namespace watchword::server

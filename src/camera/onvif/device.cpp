#include "camera/onvif/device.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"

namespace watchword::onvif {
namespace {

constexpr std::string_view media_space = "http://www.onvif.org/ver10/media/wsdl";
constexpr std::string_view media2_space = "http://www.onvif.org/ver20/media/wsdl";
constexpr std::string_view ptz_space = "http://www.onvif.org/ver20/ptz/wsdl";
constexpr std::size_t max_profiles = 128;

/// The advertised addresses, by namespace.
using Addresses = std::map<std::string, std::string>;

Result<Addresses> read_addresses(Session& session, const std::stop_token& stop) {
  const Port device = session.device();
  const auto services = session.call(device, "GetServices", "<IncludeCapability>false</IncludeCapability>", stop);
  if (!services && services.error().fault != Fault::conflict) return std::unexpected(services.error());
  Addresses addresses;
  for (const Xml& service : services.value_or(Xml()).all("Service")) {
    addresses[service["Namespace"].text()] = service["XAddr"].text();
  }
  if (!addresses.empty()) return addresses;
  // GetServices came with ONVIF 2.
  return session.call(device, "GetCapabilities", "<Category>All</Category>", stop).transform([&](const Xml& response) {
    const auto address = [&](const char* name) { return response["Capabilities"][name]["XAddr"].text(); };
    return Addresses{{std::string(device.space), address("Device")},
                     {std::string(media_space), address("Media")},
                     {std::string(ptz_space), address("PTZ")},
                     {std::string(events_space), address("Events")}};
  });
}

Profile read_profile(const Xml& profile) {
  const Xml media2 = profile["Configurations"];
  const Xml encoder = media2 ? media2["VideoEncoder"] : profile["VideoEncoderConfiguration"];
  const auto figure = [](const Xml& element) { return std::clamp(element.number().value_or(0), 0.0, 65535.0); };
  if (profile["VideoSourceConfiguration"] && !encoder) {
    return {.token = profile.attribute("token"),
            .name = profile["Name"].text(),
            .codec = "hevc",
            .ptz = profile["PTZConfiguration"],
            .undescribed = true};
  }
  const std::string encoding = to_lower(encoder["Encoding"].text());
  return {.token = profile.attribute("token"),
          .name = profile["Name"].text(),
          .codec = encoding == "h265"   ? "hevc"
                   : encoding == "jpeg" ? "mjpeg"
                                        : encoding,
          .width = static_cast<int>(figure(encoder["Resolution"]["Width"])),
          .height = static_cast<int>(figure(encoder["Resolution"]["Height"])),
          .fps = figure(encoder["RateControl"]["FrameRateLimit"]),
          .ptz = media2 ? media2["PTZ"] : profile["PTZConfiguration"]};
}

Result<std::string> read_stream_url(Session& session, const Port& media, const Profile& profile,
                                    const std::stop_token& stop) {
  const bool media2 = media.space == media2_space;
  const std::string setup = media2 ? "<Protocol>RTSP</Protocol>"
                                   : "<StreamSetup><tt:Stream>RTP-Unicast</tt:Stream>"
                                     "<tt:Transport><tt:Protocol>RTSP</tt:Protocol></tt:Transport></StreamSetup>";
  const auto response = session.call(media, "GetStreamUri", setup + text_element("ProfileToken", profile.token), stop);
  if (!response) return std::unexpected(response.error());
  const auto& [device_url, login] = session.endpoint();
  const std::string url =
      at_host(host_name(*parse_url(device_url)), (media2 ? *response : (*response)["MediaUri"])["Uri"].text());
  if (!is_camera_url(url)) return fail(Fault::conflict, "the camera gave no address for its stream {}", profile.name);
  // Some put the password in the path. Hiding is not done blindly, since it would also take "profiletoken=main".
  const bool telling = !login.password.empty() &&
                       (url.contains("=" + login.password) || percent_decode(url).contains("=" + login.password));
  return telling ? hide_url_password(url) : url;
}

Result<std::vector<Profile>> read_profiles(Session& session, const Port& media, const std::stop_token& stop) {
  return session.call(media, "GetProfiles", media.space == media2_space ? "<Type>All</Type>" : "", stop)
      .transform([](const Xml& response) {
        return response.all("Profiles") | std::views::take(max_profiles) | std::views::transform(read_profile) |
               std::ranges::to<std::vector>();
      });
}

}  // namespace

Result<Device> read_device(Session& session, const std::stop_token& stop) {
  auto addresses = session.read_clock(stop).and_then([&] { return read_addresses(session, stop); });
  if (!addresses) return std::unexpected(addresses.error());
  const auto port = [&](std::string_view space) {
    const Port device = session.device();
    return Port{space,
                service_url(device.url, (*addresses)[std::string(device.space)], (*addresses)[std::string(space)])};
  };

  Error problem{Fault::conflict, "the device speaks ONVIF, but offers no video"};
  for (const Port& media : {port(media2_space), port(media_space)}) {
    if (media.url.empty()) continue;
    const auto profiles = read_profiles(session, media, stop);
    if (!profiles && profiles.error().fault != Fault::conflict) return std::unexpected(profiles.error());
    if (!profiles) problem = profiles.error();
    Device device{media, port(ptz_space), profiles.value_or(std::vector<Profile>()), port(events_space),
                  (*addresses)[std::string(events_space)]};
    // A camera may have Media2 without listing it.
    if (std::ranges::any_of(device.profiles, &Profile::undescribed)) {
      const Port newer{media2_space, media.url};
      if (auto described = read_profiles(session, newer, stop);
          described && described->size() >= device.profiles.size()) {
        device.media = newer;
        device.profiles = std::move(*described);
      }
    }
    for (Profile& profile : device.profiles) {
      if (device.ptz.url.empty()) profile.ptz = {};
    }
    if (!device.profiles.empty()) return device;
  }
  return std::unexpected(problem);
}

Result<Survey> survey(const Endpoint& endpoint, const std::stop_token& stop) {
  Session session(endpoint);
  const auto device = read_device(session, stop);
  if (!device) return std::unexpected(device.error());
  const Xml about = session.call(session.device(), "GetDeviceInformation", "", stop).value_or(Xml());
  Survey found{about["Manufacturer"].text(), about["Model"].text()};
  Error problem{Fault::conflict, "none of the camera's profiles has video; set one up in the camera"};
  for (const Profile& profile : device->profiles) {
    if (profile.codec.empty()) continue;
    const auto url = read_stream_url(session, device->media, profile, stop);
    if (url) {
      found.streams.push_back({profile, *url});
      continue;
    }
    // A recorder refuses the streams of its empty channels.
    if (url.error().fault != Fault::conflict) return std::unexpected(url.error());
    problem = url.error();
  }
  if (found.streams.empty()) return std::unexpected(problem);
  return found;
}

}  // namespace watchword::onvif

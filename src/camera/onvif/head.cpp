#include "camera/onvif/head.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "camera/onvif/device.hpp"

namespace watchword::onvif {
namespace {

using Kind = Move::Kind;

constexpr std::size_t max_presets = 1024;

/// Reads the likes of PT1M30S and P0Y0M0DT0H1M30S. Gives zero for anything else, such as a number of days.
double duration_seconds(const std::string& text) {
  const std::size_t time = text.find_first_not_of("P0YMD");
  if (time == std::string::npos || text[time] != 'T') return 0;
  std::istringstream parts(text.substr(time + 1));
  double seconds = 0;
  double count = 0;
  for (char unit = 0; parts >> count >> unit;) seconds += count * (unit == 'H' ? 3600 : unit == 'M' ? 60 : 1);
  return seconds;
}

/// A camera's default may be a space in degrees, so the generic one is named where it is offered.
std::optional<std::string> space_attribute(const Xml& offered, const std::string& name, bool has_default,
                                           std::string_view generic) {
  const std::string wanted = formatted("http://www.onvif.org/ver10/tptz/{}", generic);
  for (const Xml& space : offered.all(name)) {
    if (space["URI"].text() == wanted) return formatted(" space=\"{}\"", wanted);
  }
  return (offered ? static_cast<bool>(offered[name]) : has_default) ? std::optional<std::string>("") : std::nullopt;
}

/// A camera tells its position in its default space. Figures in degrees would be taken for fractions of its range.
Xml if_generic(const Xml& position) {
  for (const char* axis : {"PanTilt", "Zoom"}) {
    const std::string space = position[axis].attribute("space");
    if (!space.empty() && !space.contains("Generic")) return {};
  }
  return position;
}

bool was_refused(const Result<>& result) { return !result && result.error().fault == Fault::conflict; }

}  // namespace

Result<std::shared_ptr<Head>> Head::connect(const Endpoint& endpoint, const std::string& profile,
                                            const std::stop_token& stop) {
  auto head = std::make_shared<Head>(endpoint);
  const auto device = read_device(head->session_, stop);
  if (!device) return std::unexpected(device.error());
  const Profile* chosen = nullptr;
  std::string steerable;
  for (const Profile& each : device->profiles) {
    if (!each.ptz) continue;
    steerable += (steerable.empty() ? "" : ", ") + each.token;
    if (chosen == nullptr && (profile.empty() || profile == each.token)) chosen = &each;
  }
  if (steerable.empty()) return fail(Fault::conflict, "the camera offers no pan, tilt or zoom over ONVIF");
  if (chosen == nullptr) {
    return fail(Fault::conflict, "there is no profile \"{}\" to steer; set onvif_profile to one of: {}", profile,
                steerable);
  }
  head->port_ = device->ptz;
  head->profile_ = chosen->token;
  const auto options = head->session_.call(head->port_, "GetConfigurationOptions",
                                           text_element("ConfigurationToken", chosen->ptz.attribute("token")), stop);
  if (!options && options.error().fault != Fault::conflict) return std::unexpected(options.error());
  head->learn(chosen->ptz, options.value_or(Xml())["PTZConfigurationOptions"]);
  return head;
}

void Head::learn(const Xml& configuration, const Xml& options) {
  const auto space = [&](std::string_view mode, std::string_view axis, std::string_view measure) {
    const std::string name = formatted("{}{}{}Space", mode, axis, measure);
    // The misspelling is the standard's.
    const std::string as_default =
        "Default" + (name == "AbsolutePanTiltPositionSpace" ? "AbsolutePantTiltPositionSpace" : name);
    return space_attribute(options["Spaces"], name, static_cast<bool>(configuration[as_default]),
                           formatted("{}Spaces/{}GenericSpace", axis, measure));
  };
  const auto spaces = [&](std::string_view mode, std::string_view measure) {
    return Spaces{space(mode, "PanTilt", measure), space(mode, "Zoom", measure)};
  };
  spaces_ = {{Kind::continuous, spaces("Continuous", "Velocity")},
             {Kind::relative, spaces("Relative", "Translation")},
             {Kind::absolute, spaces("Absolute", "Position")}};
  speed_spaces_ = {space_attribute(options["Spaces"], "PanTiltSpeedSpace", true, "PanTiltSpaces/GenericSpeedSpace"),
                   space_attribute(options["Spaces"], "ZoomSpeedSpace", true, "ZoomSpaces/ZoomGenericSpeedSpace")};
  // Whole seconds, since some cameras misread a fraction.
  const double least = std::ceil(duration_seconds(options["PTZTimeout"]["Min"].text()));
  timeout_seconds_ = static_cast<int>(std::clamp<double>(least, timeout_seconds_, 600));
  const double most = duration_seconds(options["PTZTimeout"]["Max"].text());
  if (most >= 1 && most < timeout_seconds_) timeout_seconds_ = static_cast<int>(most);
}

bool Head::can(Kind kind) const { return spaces_.at(kind).pan_tilt || spaces_.at(kind).zoom; }

bool Head::turns() const {
  return std::ranges::any_of(spaces_, [](const auto& each) { return each.second.pan_tilt.has_value(); });
}

bool Head::zooms() const {
  return std::ranges::any_of(spaces_, [](const auto& each) { return each.second.zoom.has_value(); });
}

Result<> Head::check(const Move& move) const {
  if (!spaces_.contains(move.kind)) return {};
  const Spaces& spaces = spaces_.at(move.kind);
  if (move.axes.turns() && !spaces.pan_tilt) {
    return fail(Fault::conflict, "the camera cannot pan or tilt{}", turns() ? " in that mode; try another" : "");
  }
  if (move.axes.zooms() && !spaces.zoom) {
    return fail(Fault::conflict, "the camera cannot zoom{}", zooms() ? " in that mode; try another" : "");
  }
  if (!can(move.kind)) return fail(Fault::conflict, "the camera cannot move in that mode; try another");
  return {};
}

/// Cameras refuse an axis that they lack, even at zero.
std::string Head::vector_of(Kind kind, const Axes& axes) const {
  const Spaces& spaces = spaces_.at(kind);
  std::string vector;
  if (spaces.pan_tilt && (axes.pan || axes.tilt)) {
    vector = formatted(R"(<tt:PanTilt x="{:.6f}" y="{:.6f}"{}/>)", axes.pan.value_or(0), axes.tilt.value_or(0),
                       *spaces.pan_tilt);
  }
  if (spaces.zoom && axes.zoom) vector += formatted(R"(<tt:Zoom x="{:.6f}"{}/>)", *axes.zoom, *spaces.zoom);
  return vector;
}

std::string Head::speed_of(const Move& move) const {
  if (!move.speed) return {};
  std::string axes;
  if (turns()) {
    axes = formatted(R"(<tt:PanTilt x="{0:.4f}" y="{0:.4f}"{1}/>)", *move.speed, speed_spaces_.pan_tilt.value_or(""));
  }
  if (zooms()) axes += formatted(R"(<tt:Zoom x="{:.4f}"{}/>)", *move.speed, speed_spaces_.zoom.value_or(""));
  return "<Speed>" + axes + "</Speed>";
}

Result<> Head::start(const Move& move, const std::stop_token& stop) {
  const std::string speed = speed_of(move);
  switch (move.kind) {
    case Kind::continuous: {
      const auto scaled = [&](double value) { return value * move.speed.value_or(1); };
      const auto& [pan, tilt, zoom] = move.axes;
      return run({pan.transform(scaled), tilt.transform(scaled), zoom.transform(scaled)}, stop);
    }
    case Kind::relative:
      return order("RelativeMove", "<Translation>" + vector_of(move.kind, move.axes) + "</Translation>" + speed, stop);
    case Kind::absolute:
      return go_to(move, stop);
    case Kind::home:
      return order("GotoHomePosition", speed, stop);
    case Kind::preset:
      return order("GotoPreset", text_element("PresetToken", move.preset) + speed, stop);
    case Kind::stop:
      break;
  }
  return halt(stop);
}

Result<> Head::run(const Axes& velocity, const std::stop_token& stop) {
  const std::string arguments = "<Velocity>" + vector_of(Kind::continuous, velocity) + "</Velocity>";
  const Result<> timed =
      order("ContinuousMove", formatted("{}<Timeout>PT{}S</Timeout>", arguments, timeout_seconds_), stop);
  // Some refuse any timeout.
  return was_refused(timed) ? order("ContinuousMove", arguments, stop) : timed;
}

Result<> Head::go_to(const Move& move, const std::stop_token& stop) {
  Axes target = move.axes;
  // ONVIF takes pan and tilt only as a pair.
  if (target.pan.has_value() != target.tilt.has_value()) {
    const Axes now = status(stop).value_or(Status()).position;
    if (!now.pan || !now.tilt)
      return fail(Fault::conflict, "the camera does not say where it points; give both pan and tilt");
    target = {target.pan.value_or(*now.pan), target.tilt.value_or(*now.tilt), target.zoom};
  }
  return order("AbsoluteMove", "<Position>" + vector_of(move.kind, target) + "</Position>" + speed_of(move), stop);
}

Result<> Head::halt(const std::stop_token& stop) {
  const Result<> stopped = order("Stop", formatted("<PanTilt>{}</PanTilt><Zoom>{}</Zoom>", turns(), zooms()), stop);
  // A camera that lacks Stop still takes a speed of zero.
  return was_refused(stopped) ? run({0, 0, 0}, stop) : stopped;
}

Result<Status> Head::status(const std::stop_token& stop) {
  return call("GetStatus", "", stop).transform([](const Xml& response) {
    const Xml position = if_generic(response["PTZStatus"]["Position"]);
    const Xml motion = response["PTZStatus"]["MoveStatus"];
    return Status{{position["PanTilt"].number("x"), position["PanTilt"].number("y"), position["Zoom"].number("x")},
                  motion["PanTilt"].text() == "MOVING" || motion["Zoom"].text() == "MOVING"};
  });
}

Result<std::vector<Preset>> Head::presets(const std::stop_token& stop) {
  return call("GetPresets", "", stop).transform([](const Xml& response) {
    std::vector<Preset> found;
    for (const Xml& preset : response.all("Preset")) {
      const std::string token = preset.attribute("token");
      const std::string name = preset["Name"].text();
      if (!token.empty() && found.size() < max_presets) found.push_back({token, name.empty() ? token : name});
    }
    return found;
  });
}

Result<Preset> Head::save_preset(const std::string& name, const std::stop_token& stop) {
  return call("SetPreset", text_element("PresetName", name), stop).transform([&](const Xml& response) {
    return Preset{response["PresetToken"].text(), name};
  });
}

Result<> Head::remove_preset(const std::string& token, const std::stop_token& stop) {
  return order("RemovePreset", text_element("PresetToken", token), stop);
}

Result<Xml> Head::call(std::string_view operation, const std::string& arguments, const std::stop_token& stop) {
  return session_.call(port_, operation, text_element("ProfileToken", profile_) + arguments, stop);
}

Result<> Head::order(std::string_view operation, const std::string& arguments, const std::stop_token& stop) {
  return call(operation, arguments, stop).transform([](const Xml&) {});
}

}  // namespace watchword::onvif

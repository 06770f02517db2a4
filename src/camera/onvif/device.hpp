#pragma once

#include "camera/onvif/session.hpp"

namespace watchword::onvif {

/// One of the streams that a camera offers. A figure that it does not give is zero.
struct Profile {
  std::string token;
  std::string name;
  std::string codec;  ///< In FFmpeg's spelling. Empty for a profile with no video.
  int width = 0;
  int height = 0;
  double fps = 0;
  Xml ptz;                   ///< Its PTZ configuration, if it can be steered.
  bool undescribed = false;  ///< It has a picture and no encoder, which is how Media lists H.265.
};

/// What a camera offers.
struct Device {
  Port media;  ///< Media2 where that works, since Media cannot describe H.265.
  Port ptz;
  std::vector<Profile> profiles;
  Port events;
  std::string advertised_events;
};

inline constexpr std::string_view events_space = "http://www.onvif.org/ver10/events/wsdl";

Result<Device> read_device(Session& session, const std::stop_token& stop);

struct Stream {
  Profile profile;
  std::string url;  ///< At the host by which the camera was reached, and with no login.
};

/// What somebody who adds a camera needs to know.
struct Survey {
  std::string manufacturer;
  std::string model;
  std::vector<Stream> streams;
};

Result<Survey> survey(const Endpoint& endpoint, const std::stop_token& stop);

}  // namespace watchword::onvif

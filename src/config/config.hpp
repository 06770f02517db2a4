#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "config/settings/pools.hpp"
#include "config/settings/recording.hpp"
#include "config/settings/speech.hpp"
#include "config/settings/transcription.hpp"
#include "config/settings/vision.hpp"
#include "infer/device.hpp"
#include "media/hwaccel.hpp"

namespace watchword::config {

/// Where a camera's video comes from. A change to any of this reconnects.
struct Source {
  std::string url;           ///< A network URL, or a file's path.
  std::string analysis_url;  ///< Empty when `url` is analysed.
  std::string username;
  std::string password;
  int rotate = 0;  ///< The degrees clockwise that make its picture upright: 0, 90, 180 or 270.

  bool operator==(const Source&) const = default;
};

/// Where a camera is steered, and tells of its own events. It takes the source's login.
struct Onvif {
  /// What raises a trigger. With either, the camera's motion also ends its idling.
  enum class Events { none, doorbell, all };

  std::string url;      ///< Of the device service. Empty for a camera that is not steered.
  std::string profile;  ///< Empty for the first that can be steered.
  Events events = Events::none;

  bool operator==(const Onvif&) const = default;
};

/// How pictures are analysed, with the top-level `detector` settings filled in.
struct Analysis {
  std::string region_model = "auto";
  std::string sweep_model = "auto";
  Duration sweep_delay{};  ///< Added to each sweep, to try out a slow model.
  Vision vision;
  bool idles_on_keyframes = true;  ///< While nothing happens, the other frames are only sampled.
  bool away_from_home = false;     ///< The camera has been steered, so its zones and lines are out of place.

  bool operator==(const Analysis&) const = default;
};

struct Camera {
  std::string id;
  bool enabled = true;
  Source source;
  Analysis analysis;
  Recording recording;
  Transcription transcription;
  Onvif onvif;
  std::vector<std::string> groups;

  bool operator==(const Camera&) const = default;
};

struct Address {
  std::string host = "127.0.0.1";  ///< An IPv6 address has no brackets.
  std::uint16_t port = 8420;       ///< Zero lets the system choose.

  /// As HOST:PORT.
  std::string text() const { return (host.contains(':') ? "[" + host + "]" : host) + ":" + std::to_string(port); }

  bool operator==(const Address&) const = default;
};

/// Of the CPU time that cameras and speech get between them, what each is sure of.
struct Shares {
  double cameras = 0.5;
  double speech = 0.25;
};

/// PEM files.
struct Tls {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// How this server works with a balancer, and with other nodes.
struct Cluster {
  std::optional<Address> address;  ///< Where other nodes reach it. Absent to go by `listen`.
  std::optional<Address> agent;    ///< Where HAProxy's agent check is answered.
  Duration drain = std::chrono::seconds(30);
};

/// The settings that hold for the life of the process.
struct Server {
  Address listen;
  std::filesystem::path data = "data";
  std::string node;                ///< This server's name. Configuration fills in the host name.
  std::string token;               ///< The bearer token, or empty.
  std::vector<std::string> hosts;  ///< Further names by which the server may be reached.

  Shares shares;
  Speech speech;
  std::optional<Address> grpc;
  std::optional<Address> wyoming;
  std::vector<std::string> wyoming_clients;  ///< Addresses, or networks such as 192.168.1.0/24.

  std::string database;  ///< A PostgreSQL URL, or empty for SQLite.
  Storage storage;

  std::optional<Tls> tls;  ///< For HTTP and gRPC.
  Cluster cluster;
  std::vector<std::string> proxies;  ///< The addresses whose X-Forwarded-For is believed, beside loopback.

  infer::Device detector_device = infer::Device::cpu;
  media::Hwaccel hwaccel;

  std::filesystem::path key_file;  ///< Opens the stored passwords. Empty for the one in the data folder.
  Pools pools;

  std::vector<std::string> frame_origins;  ///< The pages that may show the viewer in a frame.
  std::string restream_url;                ///< The RTSP server to which stream links are published, or empty.
};

}  // namespace watchword::config

#pragma once

#include <string>
#include <vector>

/// Which node should run which camera. Every node works this out alike from the same rows, and acts on its own part.
namespace watchword::cluster {

struct Host {
  std::string id;
  double cores = 1;
  bool is_new = false;  ///< It may also be given cameras that were placed only lately.
};

/// How long a camera has been where it is. Activity changes costs all day, and cameras must not follow every change.
enum class Tenure { fresh, recent, long_standing };

struct CameraLoad {
  std::string camera;
  double cost = 0;   ///< In cores.
  std::string host;  ///< Empty for one that needs a host.
  Tenure tenure = Tenure::fresh;
};

/// Gives a host to each charge that has none, and then moves a few if the hosts' loads are far apart.
std::vector<CameraLoad> place(const std::vector<Host>& hosts, std::vector<CameraLoad> camera_loads);

}  // namespace watchword::cluster

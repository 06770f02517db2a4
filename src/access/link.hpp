#pragma once

#include "access/caller.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace watchword::access {

/// A secret in an address, which shows live video and nothing else until it is revoked.
struct Link {
  enum class Kind { stream, wall };
  static constexpr std::array<std::string_view, 2> kind_names{"stream", "wall"};

  Kind kind = Kind::stream;
  std::string id;
  std::string hash;
  std::string label;
  std::optional<CameraSet> cameras;  ///< A stream has one.
  UtcTime created;

  Rights rights() const { return {Role::viewer, cameras}; }

  /// An RTSP server may let anyone read, so this is as hard to guess as the secret, and does not give that away.
  std::string restream_path() const { return sha256("restream " + hash).substr(0, 32); }
};

}  // namespace watchword::access

#pragma once

#include <map>

#include "camera/onvif/move.hpp"
#include "camera/onvif/session.hpp"

namespace watchword::onvif {

struct Preset {
  std::string token;
  std::string name;
};

/// The pan, tilt and zoom of one profile of one camera. Safe on any thread; calls wait for the camera.
class Head {
 public:
  /// An empty `profile` means the first that can be steered.
  static Result<std::shared_ptr<Head>> connect(const Endpoint& endpoint, const std::string& profile,
                                               const std::stop_token& stop);

  explicit Head(const Endpoint& endpoint) : session_(endpoint) {}

  bool can(Move::Kind kind) const;
  bool turns() const;
  bool zooms() const;

  /// Fails if the camera has said that it cannot do this. Waits for nothing.
  Result<> check(const Move& move) const;

  /// A continuous move leaves an axis that is absent as it is, and ends in the camera after a few seconds.
  Result<> start(const Move& move, const std::stop_token& stop);
  Result<> halt(const std::stop_token& stop);

  Result<Status> status(const std::stop_token& stop);
  Result<std::vector<Preset>> presets(const std::stop_token& stop);
  Result<Preset> save_preset(const std::string& name, const std::stop_token& stop);
  Result<> remove_preset(const std::string& token, const std::stop_token& stop);

 private:
  /// The attribute that names the space of an axis, which may be empty. Absent when the axis cannot move that way.
  struct Spaces {
    std::optional<std::string> pan_tilt;
    std::optional<std::string> zoom;
  };

  void learn(const Xml& configuration, const Xml& options);
  std::string vector_of(Move::Kind kind, const Axes& axes) const;
  std::string speed_of(const Move& move) const;
  Result<> run(const Axes& velocity, const std::stop_token& stop);
  Result<> go_to(const Move& move, const std::stop_token& stop);
  Result<Xml> call(std::string_view operation, const std::string& arguments, const std::stop_token& stop);
  Result<> order(std::string_view operation, const std::string& arguments, const std::stop_token& stop);

  Session session_;
  Port port_;
  std::string profile_;
  std::map<Move::Kind, Spaces> spaces_;
  Spaces speed_spaces_;
  int timeout_seconds_ = 2;
};

}  // namespace watchword::onvif

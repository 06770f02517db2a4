#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/certificate_check.hpp"
#include "camera/analysis/loop_detectors.hpp"
#include "camera/analysis/pressure.hpp"
#include "events/event.hpp"
#include "sched/executor.hpp"

namespace watchword::camera {

/// What one analysed frame showed.
struct Observation {
  MediaTime time;
  bool motion = false;
  std::vector<events::TrackView> tracks;
  std::shared_ptr<const events::Portrait> portrait;  ///< Now and then, while something moves.
  std::shared_ptr<const vision::Insight> insight;    ///< Null unless the camera is being tuned.
};

/// Where cameras report to. These are called on any thread, and must not wait.
struct Outputs {
  std::function<void(events::Event)> event;
  std::function<void(const std::string& camera, const Observation&)> observation;
  std::function<void()> cameras_changed;
  std::function<bool(const std::string& camera)> is_tuned = [](const std::string&) { return false; };
  vision::NextTrackNumber next_track_number;
  Trust trust;  ///< Judges a camera's TLS certificate.
};

/// What all cameras share.
struct Services {
  sched::Executor& frames;   ///< Decoding, motion and JPEG.
  sched::Executor& regions;  ///< Detection has workers of its own, so that a frame never waits behind a model.
  sched::Executor& sweeps;
  FindDetector find_detector;
  Outputs outputs;
  mutable Pressure pressure;
  sched::Executor& masking = frames;  ///< Encodes masked cameras' live video.
  sched::Executor& samples = frames;  ///< Of idle cameras, whose keyframes must not hold up a busy one's frames.
};

}  // namespace watchword::camera

#include "health/loss_watch.hpp"

#include "base/format.hpp"

namespace watchword::health {
namespace {

constexpr auto warning = Problem::Severity::warning;

/// A camera that was added again counts from zero.
std::uint64_t rise(std::uint64_t before, std::uint64_t after) { return after - std::min(before, after); }

void find_skipped_frames(const std::string& camera, const sched::Counts& before, const sched::Counts& after,
                         Problems& problems) {
  constexpr std::uint64_t few = 5;
  constexpr std::uint64_t usual_percent = 20;
  const std::uint64_t skipped = rise(before.replaced + before.evicted, after.replaced + after.evicted);
  const std::uint64_t percent = 100 * skipped / std::max<std::uint64_t>(rise(before.offered, after.offered), 1);
  if (skipped <= few || percent <= usual_percent) return;
  problems.push_back({"camera.frames_skipped", camera, "",
                      formatted("{}% of the frames of camera \"{}\" are not analysed.", percent, camera),
                      "Give it a smaller analysis stream, or give the server more cores.", warning});
}

}  // namespace

Problems losses_between(const Sample& before, const Sample& after) {
  Problems problems;
  for (const auto& [camera, corrupt] : after.corrupt_frames) {
    const auto earlier = before.corrupt_frames.find(camera);
    if (earlier == before.corrupt_frames.end() || corrupt <= earlier->second) continue;
    problems.push_back({"camera.damaged_frames", camera, "", formatted("Camera \"{}\" sends damaged frames.", camera),
                        "Check its network link.", warning});
  }
  for (const auto& [key, now] : after.stages) {
    const auto& [camera, name] = key;
    const auto earlier = before.stages.find(key);
    if (earlier == before.stages.end()) continue;
    const sched::Counts& then = earlier->second;
    if (name == "motion") find_skipped_frames(camera, then, now, problems);
    if (name == "speech" && now.refused > then.refused) {
      problems.push_back({"speech.refusing", "", "", "Speech requests are being refused.",
                          "Send fewer at once, or use a smaller model.", warning});
    }
    // Damaged frames are told above, and the shared stages also fail for a client's bad input.
    if (camera.empty() || name == "decode" || now.failed <= then.failed) continue;
    problems.push_back({"stage.failing", camera, name,
                        formatted("Work for camera \"{}\" is failing in the stage \"{}\".", camera, name),
                        "The server's log gives the cause.",
                        now.completed > then.completed ? warning : Problem::Severity::failure});
  }
  return problems;
}

}  // namespace watchword::health

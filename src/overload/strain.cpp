#include "overload/strain.hpp"

#include "base/format.hpp"

namespace watchword::overload {

Assessment assess(const Strain& strain) {
  using enum sched::Ladder::Pressure;
  if (strain.held > 0.25) return {high, "speech was getting less than its share of the cores"};
  // With cores to spare, a loss comes from a camera that sends in bursts or from a slow model, and no step would help.
  if (strain.cpu < 0.85) return {calm};
  if (strain.frames_lost > 0.05) {
    return {high, formatted("the cores were full, and {:.0f}% of frames were skipped", 100 * strain.frames_lost)};
  }
  if (strain.searches_lost > 0.5) {
    return {high, formatted("the cores were full, and {:.0f}% of detections were skipped", 100 * strain.searches_lost)};
  }
  return {strain.frames_lost > 0.02 || strain.searches_lost > 0.25 || strain.held > 0.1 ? middling : calm};
}

}  // namespace watchword::overload

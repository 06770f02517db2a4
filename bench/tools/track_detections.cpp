// Runs the tracker alone, with default settings and no pixels, on a MOTChallenge detections file.

#include <algorithm>
#include <fstream>
#include <map>
#include <print>
#include <sstream>

#include "base/text.hpp"
#include "vision/track/tracker.hpp"

namespace {

using namespace watchword;
using namespace watchword::vision;

/// The TUD sequences' picture and rate; a detections file does not state its own.
struct Footage {
  float width = 640;
  float height = 480;
  float fps = 25;
};

using DetectionsByFrame = std::map<int, std::vector<Detection>>;

Result<DetectionsByFrame> read_detections(const std::string& path, const Footage& footage) {
  std::ifstream file(path);
  if (!file) return fail(Fault::not_found, "{}: cannot be read", path);
  DetectionsByFrame frames;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (trim(line).empty()) continue;
    std::ranges::replace(line, ',', ' ');
    int frame = 0;
    float id = 0, score = 0;
    Box box;
    if (!(std::istringstream(line) >> frame >> id >> box.left >> box.top >> box.width >> box.height >> score)) {
      return fail(Fault::invalid, "{}, line {}: expected frame,id,left,top,width,height,score", path, number);
    }
    box = {box.left / footage.width, box.top / footage.height, box.width / footage.width, box.height / footage.height};
    frames[frame].push_back({.box = box, .score = score, .label = "person"});
  }
  return frames;
}

void print_tracks(DetectionsByFrame frames, const Footage& footage) {
  Tracker tracker(config::Vision{}, true);
  const int last = frames.empty() ? 0 : frames.rbegin()->first;
  for (int frame = 1; frame <= last; ++frame) {
    const MediaTime time(from_seconds((frame - 1.0) / footage.fps));
    tracker.advance(time);
    tracker.accept({Loop::sweep, time, {whole_picture}, std::move(frames[frame])});
    for (const TrackReport& track : tracker.report()) {
      if (!track.visible || !track.view.confirmed) continue;
      const Box& box = track.view.box;
      std::println("{},{},{:.2f},{:.2f},{:.2f},{:.2f},{:.3f},-1,-1,-1", frame, track.view.id, box.left * footage.width,
                   box.top * footage.height, box.width * footage.width, box.height * footage.height, track.view.score);
    }
  }
}

bool read_positive(const char* text, float& value) { return std::istringstream(text) >> value && value > 0; }

}  // namespace

int main(int argc, char** argv) try {
  Footage footage;
  if (argc != 2 && !(argc == 5 && read_positive(argv[2], footage.width) && read_positive(argv[3], footage.height) &&
                     read_positive(argv[4], footage.fps))) {
    std::println(stderr, "usage: track_detections DETECTIONS.txt [WIDTH HEIGHT FPS]   (default: 640 480 25)");
    return 2;
  }
  auto frames = read_detections(argv[1], footage);
  if (!frames) {
    std::println(stderr, "{}", frames.error().message);
    return 1;
  }
  print_tracks(std::move(*frames), footage);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

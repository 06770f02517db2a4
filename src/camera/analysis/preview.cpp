#include "camera/analysis/preview.hpp"

#include <map>

#include "media/convert.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {

Preview::Preview(sched::Executor& executor)
    : stage_(executor, [this](const media::Frame& frame, std::stop_token) { return encode(frame); }) {}

void Preview::watch(int width, Watcher watcher) {
  const std::scoped_lock lock(mutex_);
  if (!newest_ || watches_.size() >= max_watchers) {
    watcher(nullptr);
    return;
  }
  watches_.push_back({width, std::move(watcher)});
  stage_.put(*newest_);
}

void Preview::show(const media::Frame& frame, bool encoded) {
  std::optional<media::Frame> previous = frame;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  newest_.swap(previous);
  if (watches_.empty()) return;
  if (!encoded) return stage_.refuse();
  stage_.put(frame);
}

void Preview::mask(const std::vector<Polygon>& masks) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(masks_, masks) != masks && newest_ && !watches_.empty()) stage_.put(*newest_);
}

bool Preview::is_followed() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(watches_, &Watch::served);
}

std::optional<media::Frame> Preview::newest() {
  std::unique_lock lock(mutex_);
  const auto frame = newest_;
  const auto masks = masks_;
  lock.unlock();
  return frame.transform([&](const media::Frame& shown) { return vision::paint_out(shown, masks); });
}

void Preview::clear() {
  std::optional<media::Frame> previous;
  const std::scoped_lock lock(mutex_);
  newest_.swap(previous);
  stage_.clear();
  for (const Watch& watch : std::exchange(watches_, {})) watch.watcher(nullptr);
}

sched::Verdict Preview::encode(const media::Frame& shown) {
  constexpr int quality = 80;
  std::map<int, Jpeg> by_width;
  std::unique_lock lock(mutex_);
  for (const Watch& watch : watches_) by_width[watch.width];
  const std::vector<Polygon> masks = masks_;
  lock.unlock();

  const media::Frame frame = vision::paint_out(shown, masks);
  for (auto& [width, jpeg] : by_width) {
    const media::Size size = media::fit_within(frame.size(), {width, frame.size().height});
    jpeg = std::make_shared<std::string>(media::encode_jpeg(media::to_image(frame, frame.bounds(), size), quality));
  }

  // A watch or a mask that came meanwhile has put a frame of its own in the stage.
  lock.lock();
  if (masks != masks_) return sched::Verdict::stale;
  std::erase_if(watches_, [&](const Watch& watch) {
    return by_width.contains(watch.width) && !watch.watcher(by_width[watch.width]);
  });
  for (Watch& watch : watches_) watch.served = watch.served || by_width.contains(watch.width);
  return sched::Verdict::completed;
}

}  // namespace watchword::camera

#include "camera/onvif/away_notes.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::onvif {

AwayNotes::AwayNotes(Save save) : save_(std::move(save)), thread_(std::bind_front(&AwayNotes::run, this)) {}

void AwayNotes::note(const std::string& camera, bool away) {
  const std::scoped_lock lock(mutex_);
  waiting_[camera] = away;
  wake_.notify_one();
}

void AwayNotes::run(const std::stop_token& stop) {
  sched::named_thread("ptz-away")();
  bool failing = false;
  while (true) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [&] { return !waiting_.empty(); })) return;
    auto notes = std::exchange(waiting_, {});
    lock.unlock();

    std::erase_if(notes, [&](const auto& each) {
      const Result<> saved = save_(each.first, each.second);
      if (!saved && !failing) {
        log::warning("camera \"{}\": its zones and lines cannot be {} yet: {}", each.first,
                     each.second ? "suspended" : "resumed", saved.error().message);
      }
      return saved.has_value();
    });
    failing = !notes.empty();
    if (failing && !sleep_until(mono_now() + std::chrono::seconds(1), stop)) return;
    lock.lock();
    waiting_.merge(notes);  // A newer note stays.
  }
}

}  // namespace watchword::onvif

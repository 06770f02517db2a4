#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/geometry.hpp"
#include "media/frame.hpp"
#include "sched/stage.hpp"

namespace watchword::camera {

/// Encodes the newest frame as JPEG, only while someone looks, and once for each width. Safe on any thread.
class Preview {
 public:
  using Jpeg = std::shared_ptr<const std::string>;

  /// Gets each picture until it returns false. It gets null, last, when there are no more. It must not wait.
  using Watcher = std::function<bool(const Jpeg&)>;

  static constexpr std::size_t max_watchers = 256;

  explicit Preview(sched::Executor& executor);

  /// Starts with the frame at hand. Pictures are at most `width` wide.
  void watch(int width, Watcher watcher);

  /// A frame that is not `encoded` for those who watch is still kept for a newcomer.
  void show(const media::Frame& frame, bool encoded = true);

  /// No picture that is handed out from here on shows what these hide, though its frame came before them.
  void mask(const std::vector<Polygon>& masks);

  /// Whether someone has had a picture, and waits for the next.
  bool is_followed();

  /// With the masks painted on it.
  std::optional<media::Frame> newest();

  /// The stream has ended.
  void clear();

  sched::LedgerSnapshot ledger() const { return stage_.ledger(); }

 private:
  struct Watch {
    int width;
    Watcher watcher;
    bool served = false;
  };

  sched::Verdict encode(const media::Frame& shown);

  std::mutex mutex_;
  std::optional<media::Frame> newest_;
  std::vector<Polygon> masks_;
  std::vector<Watch> watches_;
  sched::Stage<media::Frame> stage_;
};

}  // namespace watchword::camera

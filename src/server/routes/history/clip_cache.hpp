#pragma once

#include <list>
#include <mutex>

#include "server/routes/history/clip_body.hpp"

namespace watchword::server {

/// The clips that were asked for last. A player comes back for other bytes of the same clip, and must find them as they
/// were, though the footage has grown since. Safe on any thread.
class ClipCache {
 public:
  using Kept = std::shared_ptr<const ServedClip>;

  /// The newest one of that name or, given a fingerprint, just that one. Null if there is none.
  Kept find(const std::string& name, std::string_view fingerprint) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.name == name && (fingerprint.empty() || entry.clip->fingerprint() == fingerprint);
    });
    return found == entries_.end() ? nullptr : found->clip;
  }

  using Make = std::function<Result<ServedClip>()>;

  /// A request that goes on with a clip gets that one, unless its masks have changed. Any other gets a new one.
  Result<Kept> find_or_make(const std::string& name, const Request& request, const camera::Fleet& fleet,
                            const Make& make_clip) {
    const std::string asked = field(request.headers, "range");
    const std::string validator = field(request.headers, "if-range");
    const std::string fingerprint = validator.size() > 2 ? validator.substr(1, validator.size() - 2) : "";
    const bool continues = !asked.empty() && (!validator.empty() || !asked.starts_with("bytes=0-"));
    const Kept kept = continues ? find(name, fingerprint) : nullptr;
    return kept && kept->is_current(fleet) ? kept : make(name, make_clip);
  }

  Result<Kept> make(const std::string& name, const Make& make_clip) {
    if (!has_room()) return fail(Fault::overloaded, "too many long clips are being sent; try again soon");
    return make_clip().transform([&](ServedClip clip) { return keep(name, std::move(clip)); });
  }

 private:
  Kept keep(const std::string& name, ServedClip made) {
    // All who play one clip share its head.
    Kept clip = find(name, made.fingerprint());
    if (!clip) clip = std::make_shared<const ServedClip>(std::move(made));
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([&](const Entry& entry) { return entry.clip == clip; });
    entries_.push_front({name, clip});
    std::size_t bytes = 0;
    for (const Entry& entry : entries_) bytes += entry.clip->memory_bytes();
    for (; entries_.size() > 1 && (entries_.size() > most_clips || bytes > most_bytes); entries_.pop_back()) {
      bytes -= entries_.back().clip->memory_bytes();
      if (entries_.back().clip.use_count() > 1) playing_.push_back(entries_.back().clip);
    }
    return clip;
  }

  /// False while clips that have left the cache, and are still being sent, take too much memory.
  bool has_room() {
    const std::scoped_lock lock(mutex_);
    std::size_t bytes = 0;
    playing_.remove_if([&](const std::weak_ptr<const ServedClip>& each) {
      const Kept clip = each.lock();
      bytes += clip ? clip->memory_bytes() : 0;
      return !clip;
    });
    return bytes <= 2 * most_bytes;
  }

  static constexpr std::size_t most_clips = 256;
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;

  struct Entry {
    std::string name;
    Kept clip;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< Newest first.
  std::list<std::weak_ptr<const ServedClip>> playing_;
};

}  // namespace watchword::server

// Stars and share links: how much of each limit they keep, and the stars' copies beside the footage.
#include <algorithm>

#include "archive/storage/manager.hpp"
#include "store/usage.hpp"

namespace watchword::archive {

Result<> StorageManager::look_at_stars() {
  return catalog_.starred_bytes()
      .and_then([&](Totals starred) {
        starred_ = std::move(starred);
        return database_.stars("");
      })
      .and_then([&](const std::vector<store::Star>& stars) {
        return catalog_.available().and_then([&] { return on_disk([&] { star_copies_.update(stars); }); });
      });
}

/// Says which limit, if any, these stars leave too little of: the camera's own or, with no `camera`, the overall one.
std::string StorageManager::limit_filled_by(const Totals& starred, const std::string& camera) const {
  const auto filled = [](std::uint64_t bytes, std::optional<std::uint64_t> limit, std::string_view name) {
    if (!limit || bytes <= *limit - unstarred_share(*limit)) return std::string();
    return formatted("{} of the {} that {}", spell_bytes(bytes), spell_bytes(*limit), name);
  };
  const Limits& limits = guard_.limits();
  if (!camera.empty()) {
    return filled(bytes_for(starred, camera), limits_of(camera, limits.cameras, limits.overall).max_bytes,
                  formatted("the storage.max_size of camera \"{}\" allows", camera));
  }
  if (!room_) return {};
  const std::uint64_t fits =
      disk_.total == 0 ? UINT64_MAX : std::max(room_->capacity, disk_.footage) + second_capacity();
  const auto limit = overall_limit();
  return limit && *limit <= fits ? filled(bytes_in(starred), limit, "storage.max_size allows")
                                 : filled(bytes_in(starred), fits, "the disk has for footage");
}

Result<> StorageManager::protect(const std::string& camera, TimeRange range, std::string_view verb,
                                 const std::function<Result<>()>& add) {
  const std::scoped_lock lock(pruning_);
  auto starred = catalog_.starred_bytes();
  const auto others = store::kept_ranges(database_, camera);
  if (!starred || !others) return std::unexpected(starred ? others.error() : starred.error());
  std::uint64_t more = 0;
  const Result<> counted = catalog_.each({.camera = camera, .range = range}, [&](const store::Recording& file) {
    const auto keeps = [&](TimeRange other) { return other.from < file.end && other.to > file.start; };
    if (file.node.empty() && std::ranges::none_of(*others, keeps)) more += file.bytes;
    return true;
  });
  if (!counted) return std::unexpected(counted.error());
  (*starred)[camera] += more;
  for (const std::string& limited : {camera, std::string()}) {
    if (const std::string filled = limit_filled_by(*starred, limited); more > 0 && !filled.empty()) {
      return fail(Fault::conflict,
                  "{} would then keep {}, which leaves too little room to record; {} a shorter range, download "
                  "this one, remove other stars or share links, or make more room for footage",
                  verb == "star" ? "stars" : "stars and share links", filled, verb);
    }
  }
  retention_.forget_spares();
  return add().transform([&] {
    if (!database_.node().empty()) std::ignore = retention_.prepare_for_outage();
    std::ignore = look_at_stars();  // The next round tries again, and tells.
  });
}

Result<store::Star> StorageManager::add_star(const store::Star& star) {
  store::Star added;
  const auto add = [&] { return database_.add_star(star).transform([&](const store::Star& row) { added = row; }); };
  return protect(star.camera, star.range, "star", add).transform([&] { return added; });
}

Result<> StorageManager::add_share(const std::string& camera, TimeRange range, const std::function<Result<>()>& add) {
  return protect(camera, range, "share", add);
}

Result<> StorageManager::remove_star(std::int64_t id) {
  const std::scoped_lock lock(pruning_);
  std::ignore = look_at_stars();  // Only a star that was seen loses its copy.
  return database_.remove_star(id).transform([&] { std::ignore = look_at_stars(); });
}

}  // namespace watchword::archive

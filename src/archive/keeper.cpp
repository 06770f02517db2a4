#include "archive/keeper.hpp"

#include <ranges>

#include "base/log.hpp"
#include "store/spool.hpp"

namespace watchword::archive {
namespace {

constexpr std::uint64_t usual_reserve = 1'000'000'000;

/// Some file systems show freed space late, and pruning again sooner would take too much.
constexpr Duration reserve_pause = std::chrono::seconds(10);

}  // namespace

void Keeper::Chore::run_if_due(const std::function<void()>& work) {
  const MonoTime started = mono_now();
  if (started < due_) return;
  work();
  due_ = started + std::clamp<MonoTime::duration>((mono_now() - started) * 100, interval_ / 2, std::chrono::minutes(1));
}

Keeper::Keeper(const Settings& settings, Shelf& shelf, store::Database& database)
    : settings_(settings), shelf_(shelf), database_(database), retention_(settings, shelf), status_(measure()) {}

void Keeper::keep(const SettingsByCamera& cameras) {
  std::string problem;
  const auto note = [&](const auto& result) {
    // An outage is the database's to report.
    if (!result && database_.problem().empty()) problem = result.error().message;
    return result.has_value();
  };
  note(shelf_.settle());
  const auto totals = shelf_.bytes();
  {
    const std::scoped_lock lock(pruning_);
    // Spooled events may be those that keep some footage longer.
    const bool events_are_in = database_.spool() == nullptr || database_.spool()->size() == 0;
    if (totals && events_are_in) ageing_.run_if_due([&] { note(retention_.prune_by_age(cameras, utc_now())); });
    if (totals) note(retention_.prune_by_size(cameras));
    if (totals && !database_.node().empty()) looking_ahead_.run_if_due([&] { note(retention_.prepare_for_outage()); });
    if (std::string shortage = keep_reserve(); !shortage.empty()) problem = std::move(shortage);

    const auto prune_events = [&] {
      const MonoTime until = mono_now() + std::chrono::milliseconds(500);
      for (Result<bool> more = true; note(more) && *more && mono_now() < until;)
        more = database_.prune_events(settings().events, utc_now());
    };
    if (totals) pruning_events_.run_if_due(prune_events);
  }

  StorageStatus status = measure();
  status.problem = problem;
  const std::scoped_lock lock(status_mutex_);
  status.recording_bytes =
      totals ? std::ranges::fold_left(*totals | std::views::values, 0UL, std::plus()) : status_.recording_bytes;
  if (status.problem != status_.problem && !problem.empty()) log::error("storage: {}", problem);
  status_ = std::move(status);
}

/// Gives the problem that is left, if any.
std::string Keeper::keep_reserve() {
  const StorageStatus disk = measure();
  const std::uint64_t lacking = disk.reserve_bytes - std::min(disk.reserve_bytes, disk.free_bytes);
  const bool full = disk_full_.exchange(false);
  if (lacking == 0) {
    // A quota is not seen in the free space. A file goes only if the last one that went has helped.
    if (full && wrote_.exchange(false)) retention_.free(1);
    exhausted_ = false;
  } else if (full || mono_now() >= next_reserve_) {
    const std::uint64_t freed = retention_.free(lacking);
    exhausted_ = freed < lacking;
    if (freed > 0) next_reserve_ = mono_now() + reserve_pause;
  }
  if (exhausted_) {
    return "the disk has less free space than storage.reserve, and no more footage can be pruned; free some space, or "
           "remove stars";
  }
  return full ? "the disk is full; footage waits in memory" : "";
}

void Keeper::configure(const Settings& settings) {
  const std::scoped_lock lock(pruning_, settings_mutex_);
  settings_ = settings;
  retention_.configure(settings);
}

Settings Keeper::settings() const {
  const std::scoped_lock lock(settings_mutex_);
  return settings_;
}

void Keeper::note_writing(bool disk_full) { (disk_full ? disk_full_ : wrote_) = true; }

Result<store::Star> Keeper::add_star(const store::Star& star) {
  const std::scoped_lock lock(pruning_);
  retention_.forget_spares();
  return database_.add_star(star).transform([&](store::Star added) {
    if (!database_.node().empty()) std::ignore = retention_.prepare_for_outage();
    return added;
  });
}

StorageStatus Keeper::status() const {
  const std::scoped_lock lock(status_mutex_);
  return status_;
}

StorageStatus Keeper::measure() const {
  std::error_code error;
  const auto space = std::filesystem::space(shelf_.layout().root(), error);
  if (error || space.capacity == 0) return {};
  return {
      .free_bytes = space.available,
      .total_bytes = space.capacity,
      .reserve_bytes = settings().reserve_bytes.value_or(std::min<std::uint64_t>(usual_reserve, space.capacity / 10))};
}

}  // namespace watchword::archive

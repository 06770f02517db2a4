#include "archive/storage/manager.hpp"

#include <ranges>

#include "archive/storage/cutting.hpp"
#include "base/log.hpp"
#include "store/spool.hpp"
#include "store/usage.hpp"

namespace watchword::archive {
namespace {

/// Footage that has to go for room sooner than this after it was recorded is as good as lost.
constexpr std::chrono::minutes shortest_useful_life(10);

DeletionGuard::Moment this_moment() { return {utc_now(), mono_now()}; }

std::optional<PruningNote> last_pruning_note(const Layout& layout) {
  return PruningNote::parse(on_disk([&] { return read_note(layout.pruning_note()); }).value_or(""));
}

bool is_much(std::uint64_t part, std::uint64_t whole) { return part > whole / 10; }

}  // namespace

void StorageManager::Chore::run_if_due(const std::function<void()>& work) {
  const MonoTime started = mono_now();
  if (started < due_) return;
  work();
  due_ = started + std::clamp<MonoTime::duration>((mono_now() - started) * 100, interval_ / 2, std::chrono::minutes(1));
}

StorageManager::StorageManager(const config::Storage& settings, Catalog& catalog, store::Database& database,
                               DiskBudget& budget, std::function<Problems()> writing_problems)
    : StorageManager(settings, catalog, database, budget, std::move(writing_problems),
                     last_pruning_note(catalog.layout())) {}

StorageManager::StorageManager(const config::Storage& settings, Catalog& catalog, store::Database& database,
                               DiskBudget& budget, std::function<Problems()> writing_problems,
                               const std::optional<PruningNote>& last)
    : settings_(settings),
      catalog_(catalog),
      database_(database),
      budget_(budget),
      writing_problems_(std::move(writing_problems)),
      retention_(catalog, log_),
      guard_(last, this_moment()),
      meter_(catalog.layout(), database, budget),
      star_copies_(catalog.layout()),
      note_(last) {
  // Until the first round, uploads leave footage all that it might take.
  const Room room = foresee_room(catalog.layout(), {settings, {{"any", config::Recording()}}},
                                 bytes_in(catalog.bytes().value_or(Totals())));
  const DiskUse disk = measure_disk(catalog.layout().root(), catalog.layout().data());
  status_ = {
      .free_bytes = disk.free, .total_bytes = disk.total, .reserve_bytes = room.reserve, .max_bytes = room.limit()};
  budget_.keep_free(room.promised, usual_reserve(disk.total) / 2);
}

void StorageManager::keep(const SettingsByCamera& cameras) {
  std::string failure;
  const auto note = [&](const auto& result) {
    // An outage is the database's to report.
    if (!result && database_.problem().empty()) failure = result.error().message;
  };
  const std::scoped_lock lock(pruning_);
  // While the folder is away its files seem to be gone, and their rows would be forgotten.
  const bool available = catalog_.available().has_value();
  if (available) note(catalog_.settle());
  const auto totals = catalog_.bytes();
  if (totals) totals_ = *totals;
  disk_ = available ? meter_.measure() : DiskUse();
  has_second_ = catalog_.layout().has_second();
  disk_.footage = less(bytes_in(totals_.value_or(Totals())), has_second_ ? moved_bytes_ : 0);
  note(review_limits(cameras));
  share_disk();

  if (available && totals) {
    starring_.run_if_due([&] { note(look_at_stars()); });
    // Spooled events may be those that keep some footage longer.
    if (database_.spool() == nullptr || database_.spool()->size() == 0)
      ageing_.run_if_due([&] { note(retention_.prune_by_age(guard_.limits(), guard_.time(mono_now()))); });
    Limits limits = guard_.limits();
    limits.overall.footage.max_bytes = overall_limit();
    note(retention_.prune_by_size(limits, room_->by_default ? "the default of storage.max_size" : "storage.max_size"));
    note(keep_second());
    forecasting_.run_if_due(
        [&] { lately_ = store::recorded_since(database_, utc_now() - Forecast::basis).value_or(lately_); });
    if (!database_.node().empty()) looking_ahead_.run_if_due([&] { note(retention_.prepare_for_outage()); });
  }
  if (available) make_room();
  if (!available) star_copies_.forget_copies();
  if (totals) pruning_events_.run_if_due([&] { note(prune_events()); });
  log_.write_due(mono_now());
  save_note();
  publish(failure);
}

Result<> StorageManager::review_limits(const SettingsByCamera& cameras) {
  Limits wanted{settings(), cameras};
  if (auto& bytes = wanted.overall.events.thumbnail_bytes; !bytes) {
    const std::uint64_t disk = measure_disk(catalog_.layout().data(), catalog_.layout().data()).total;
    bytes = usual_thumbnail_bytes(database_.node().empty() && disk > 0 ? disk : UINT64_MAX);
  }
  // What a reserve would delete cannot be told while the disk is away, so a new one is judged when it is back.
  if (disk_.total == 0) wanted.overall.reserve_bytes = guard_.accepted().overall.reserve_bytes;
  const auto before = guard_.pending();
  const Result<> reviewed =
      guard_.review(wanted, usual_reserve(disk_.total), this_moment(), std::bind_front(&StorageManager::survey, this));
  if (const auto& pending = guard_.pending(); pending && (!before || before->due != pending->due)) {
    log::warning("storage: {} That waits until {}, or for POST /api/v1/storage/confirm-deletion", pending->reason,
                 format_rfc3339(pending->due));
  }
  if (before && !guard_.pending()) {
    log::info("storage: the deletion that was held back is no longer pending");
    log_.flush();
  }
  return reviewed;
}

Result<DeletionGuard::Loss> StorageManager::survey(const Limits& limits, UtcTime now) const {
  Limits footage = limits;
  std::string size_name = "storage.max_size";
  const Room room = plan_room(disk_, limits.overall, limits.cameras, std::nullopt);
  const std::uint64_t reserve = guard_.accepted().overall.reserve_bytes.value_or(usual_reserve(disk_.total));
  if (room.reserve > reserve && room.capacity < limits.overall.footage.max_bytes.value_or(UINT64_MAX)) {
    footage.overall.footage.max_bytes = room.capacity + second_capacity();
    size_name = "storage.reserve";
  }
  const auto files = retention_.survey(footage, now, size_name);
  if (!files) return std::unexpected(files.error());
  const auto events = store::survey_events(database_, limits.overall.events, now);
  if (!events) return std::unexpected(events.error());

  DeletionGuard::Loss loss;
  const auto add = [&](const std::string& part) { loss.much += (loss.much.empty() ? "" : "; ") + part; };
  for (const auto& [camera, due] : *files) {
    loss.files += due.files;
    loss.bytes += due.bytes;
    const std::uint64_t all = bytes_for(totals_.value_or(Totals()), camera);
    if (is_much(due.bytes, all) || due.length > std::chrono::days(1)) {
      add(formatted("{} of the {} of footage of camera \"{}\", {}", spell_bytes(due.bytes), spell_bytes(all), camera,
                    *due.reasons.begin()));
    }
  }
  for (const store::Pruned& due : *events) {
    if (is_much(due.count, due.among))
      add(formatted("{} of {} {}, past {}", due.count, due.among, due.what, due.limit));
  }
  return loss;
}

void StorageManager::share_disk() {
  const Limits& limits = guard_.limits();
  std::optional<std::uint64_t> last_default;
  if (room_ && room_->by_default) {
    last_default = room_->max_bytes;
  } else if (note_) {
    last_default = note_->default_for(disk_.footage);
  }
  Room room = plan_room(disk_, limits.overall, limits.cameras, last_default);
  // A default that was chosen without knowing of the footage might delete it.
  if (room.by_default && !totals_) room = {.reserve = room.reserve, .capacity = room.capacity, .lacking = room.lacking};
  if (disk_.total > 0 && totals_ && !limits.cameras.empty() &&
      (!announced_ || room.by_default != room_->by_default ||
       (!room.by_default && room.max_bytes != room_->max_bytes))) {
    announced_ = true;
    log::info("storage: {}", describe_limit(room));
  }
  room_ = room;
  const std::uint64_t margin = usual_reserve(measure_disk(catalog_.layout().data(), catalog_.layout().data()).total);
  budget_.keep_free(room.promised, (disk_.has_data && disk_.total > 0 ? std::min(margin, room.reserve) : margin) / 2);
}

void StorageManager::save_note() {
  PruningNote note{guard_.accepted(), guard_.time(mono_now()), room_->by_default ? room_->max_bytes : std::nullopt};
  if (disk_.total == 0 && note_) note.default_bytes = note_->default_bytes;
  const bool news =
      !note_ || note_->limits != note.limits || note_->default_bytes.has_value() != note.default_bytes.has_value();
  if (!news && mono_now() < next_note_) return;
  if (news) log_.flush();
  // Without it the next start asks for a confirmation that was not needed, and no worse.
  std::ignore = on_disk([&] { write_note(catalog_.layout().pruning_note(), note.text()); });
  note_ = std::move(note);
  next_note_ = mono_now() + DeletionGuard::note_interval;
}

void StorageManager::make_room() {
  const Room& room = *room_;
  const std::uint64_t written = catalog_.written_bytes();
  // A reserve that was raised is met at once: the guard has let it pass.
  const bool raised = last_reserve_ > 0 && room.reserve > last_reserve_;
  last_reserve_ = room.reserve;
  const std::uint64_t owed = debt_.add(room, written - std::exchange(written_, written) + (raised ? room.lacking : 0));

  // However little room there is, new footage must not go as soon as it has come.
  const std::uint64_t starred = less(bytes_in(starred_), has_second_ ? moved_bytes_ : 0);
  const std::uint64_t unstarred = less(disk_.footage, starred);
  const std::uint64_t kept = room.capacity > starred
                                 ? unstarred_share(room.capacity)
                                 : std::min(usual_reserve(disk_.total), (unstarred + disk_.free + disk_.borrowed) / 2);
  std::uint64_t wanted = std::min(owed, less(unstarred, kept));

  // A write has failed. One file goes, unless the last one that went did not help and its room was taken by another.
  constexpr std::uint64_t largest_piece = 8 << 20;
  const bool too_small = disk_.free >= last_freed_ / 2 && disk_.free < largest_piece;
  const bool full = disk_full_.exchange(false) && (wrote_.exchange(false) || too_small);
  if (full) wanted = std::max<std::uint64_t>(wanted, 1);

  const auto gone = wanted > 0 ? retention_.free(wanted) : std::vector<store::Recording>();
  debt_.pay(bytes_in(gone));
  if (full) last_freed_ = bytes_in(gone);
  exhausted_ = room.below_reserve && bytes_in(gone) < owed;
  if (!gone.empty()) {
    const bool young = gone.back().end > utc_now() - shortest_useful_life;
    cramped_until_ = young ? std::optional(mono_now() + shortest_useful_life) : std::nullopt;
  }
  if (cramped_until_ && (mono_now() > *cramped_until_ || disk_.footage < room.capacity / 2)) cramped_until_.reset();
}

Result<> StorageManager::prune_events() {
  for (const MonoTime until = mono_now() + std::chrono::milliseconds(500); mono_now() < until;) {
    const auto pruned = store::prune_events(database_, guard_.limits().overall.events, guard_.time(mono_now()));
    if (!pruned) return std::unexpected(pruned.error());
    if (pruned->empty()) break;
    for (const store::Pruned& each : *pruned) log_.add(each);
  }
  return {};
}

void StorageManager::configure(const config::Storage& settings) {
  const std::scoped_lock lock(pruning_, settings_mutex_);
  settings_ = settings;
}

config::Storage StorageManager::settings() const {
  const std::scoped_lock lock(settings_mutex_);
  return settings_;
}

void StorageManager::note_writing(bool disk_full) { (disk_full ? disk_full_ : wrote_) = true; }

Result<> StorageManager::confirm_deletion() {
  const std::scoped_lock lock(pruning_);
  const auto pending = guard_.pending();
  if (!guard_.confirm(this_moment())) return fail(Fault::conflict, "no deletion is waiting to be confirmed");
  log::info("storage: confirmed: {}", pending->reason);
  ageing_.hurry();
  pruning_events_.hurry();
  publish("");
  return {};
}

Result<> StorageManager::delete_footage(const std::string& camera) {
  const std::scoped_lock lock(pruning_);
  const Result<> deleted = catalog_.available().and_then([&] {
    std::ignore = catalog_.settle();  // Only files with a row are found.
    return retention_.delete_footage(camera);
  });
  log_.flush();
  return deleted.and_then([&] { return catalog_.settle(); }).and_then([&] {
    return remove_damaged(catalog_, camera, store::all_time);
  });
}

Result<> StorageManager::delete_range(const std::string& camera, TimeRange range) {
  const std::scoped_lock lock(pruning_);
  retention_.forget_spares();
  return catalog_.available().and_then([&] { return cut_out(catalog_, camera, range); });
}

Room foresee_room(const Layout& layout, const Limits& limits, std::uint64_t footage_bytes) {
  // Before the first start, the folders are not there yet.
  std::error_code ignored;
  const auto nearest = [&](std::filesystem::path folder) {
    for (folder = absolute(folder, ignored); !exists(folder, ignored) && folder.has_relative_path();)
      folder = folder.parent_path();
    return folder;
  };
  DiskUse disk = measure_disk(nearest(layout.root()), nearest(layout.data()));
  disk.footage = footage_bytes;
  disk.database = store::sqlite_bytes(layout.data());
  const auto note = last_pruning_note(layout);
  return plan_room(disk, limits.overall, limits.cameras, note ? note->default_for(footage_bytes) : std::nullopt);
}

}  // namespace watchword::archive

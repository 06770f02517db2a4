#include "archive/storage/disk_meter.hpp"

#include "store/batches.hpp"
#include "store/usage.hpp"

namespace watchword::archive {
namespace {

/// Files that go meanwhile may end the count early.
std::uint64_t bytes_under(const std::filesystem::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::uint64_t size = entry->file_size(error);
    bytes += error ? 0 : size;
  }
  return bytes;
}

}  // namespace

DiskUse DiskMeter::measure() {
  // Both are read on each side of the free space, so that what comes or goes meanwhile errs towards borrowed.
  const std::uint64_t database_before = store::sqlite_bytes(layout_.data());
  DiskUse disk = measure_disk(layout_.root(), layout_.data());
  const std::uint64_t database = std::max(database_before, store::sqlite_bytes(layout_.data()));
  const std::uint64_t peak = budget_.take_peak();
  const std::uint64_t claimed = std::max(peak, std::exchange(last_claimed_, peak));
  if (database_.node().empty()) batch_bytes_ = store::Batches(database_).stored_bytes().value_or(batch_bytes_);

  // The database gives a job's room back a moment after the job has gone.
  constexpr int settling_rounds = 5;
  constexpr std::uint64_t log_bytes = 32 << 20;
  rounds_to_settle_ = claimed + batch_bytes_ > 0 ? settling_rounds : std::max(rounds_to_settle_ - 1, 0);
  const std::uint64_t at_least = rounds_to_settle_ == 0 ? database : less(database, 2 * batch_bytes_ + log_bytes);
  lasting_bytes_ = std::clamp(lasting_bytes_, at_least, database);
  if (disk.has_data) {
    disk.database = lasting_bytes_;
    // Cameras' sound that waits to be transcribed goes again, as an upload does.
    disk.borrowed = claimed + database - lasting_bytes_ + bytes_under(layout_.data() / "sound");
  }
  return disk;
}

}  // namespace watchword::archive

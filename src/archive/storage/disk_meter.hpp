#pragma once

#include "archive/format/layout.hpp"
#include "archive/storage/room.hpp"
#include "base/disk_budget.hpp"
#include "store/database.hpp"

namespace watchword::archive {

/// Measures the recordings' disk, and tells what uploads and batch jobs have borrowed of it from what the database
/// keeps. One caller, about once a second.
class DiskMeter {
 public:
  DiskMeter(Layout layout, store::Database& database, DiskBudget& budget)
      : layout_(std::move(layout)), database_(database), budget_(budget) {}

  /// All but the footage.
  DiskUse measure();

 private:
  Layout layout_;
  store::Database& database_;
  DiskBudget& budget_;
  std::uint64_t last_claimed_ = 0;
  std::uint64_t batch_bytes_ = 0;
  std::uint64_t lasting_bytes_ = 0;  ///< Of the database.
  int rounds_to_settle_ = 0;
};

}  // namespace watchword::archive

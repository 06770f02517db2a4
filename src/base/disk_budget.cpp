#include "base/disk_budget.hpp"

#include <array>

namespace watchword {
namespace {

/// A disk that does not tell is left to refuse the write itself.
std::uint64_t free_space_in(const std::filesystem::path& folder) {
  std::error_code error;
  const auto space = std::filesystem::space(folder, error);
  return error || space.capacity == 0 ? UINT64_MAX : space.available;
}

}  // namespace

DiskBudget::Claim& DiskBudget::Claim::operator=(Claim&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

DiskBudget::Claim::~Claim() {
  if (!budget_) return;
  const std::scoped_lock lock(budget_->mutex_);
  budget_->claimed_ -= bytes_;
}

Result<> DiskBudget::check(std::uint64_t bytes) const {
  const std::uint64_t free = free_space_in(folder_);
  if (bytes <= free - std::min(free, kept_free_.load())) return {};
  return std::unexpected(
      Error{Fault::overloaded,
            "the server's disk has no room for this upload beside the recordings; try again later or "
            "send a smaller file, or free some space or lower storage.max_size on the server",
            "", std::chrono::seconds(30)});
}

Result<> DiskBudget::grow(Claim& claim, std::uint64_t bytes) {
  return check(bytes).transform([&] {
    if (!claim.budget_) claim.budget_ = shared_from_this();
    claim.bytes_ += bytes;
    const std::scoped_lock lock(mutex_);
    claimed_ += bytes;
    peak_ = std::max(peak_, claimed_);
  });
}

void DiskBudget::keep_free(std::uint64_t for_footage, std::uint64_t margin) {
  kept_free_ = for_footage + margin;
  const std::uint64_t free = free_space_in(folder_);
  room_ = free - std::min(free, for_footage + margin / 2);
}

std::uint64_t DiskBudget::take_peak() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(peak_, claimed_);
}

std::string spell_bytes(std::uint64_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return formatted("{:.3g} {}", amount, units.at(unit));
}

}  // namespace watchword

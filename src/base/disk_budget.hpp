#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>

#include "base/error.hpp"

namespace watchword {

/// The room on the data folder's disk that uploads, batch jobs and thumbnails share: what footage will not need. Safe
/// on any thread. It is held in a shared_ptr.
class DiskBudget : public std::enable_shared_from_this<DiskBudget> {
 public:
  /// The bytes of one file that will soon go again. They are given back when it is destroyed.
  class Claim {
   public:
    Claim() = default;
    Claim(Claim&& other) noexcept { *this = std::move(other); }
    Claim& operator=(Claim&& other) noexcept;
    ~Claim();

   private:
    friend class DiskBudget;
    std::shared_ptr<DiskBudget> budget_;
    std::uint64_t bytes_ = 0;
  };

  explicit DiskBudget(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }

  /// Fails as overloaded unless there is room for `bytes` more. It asks the disk for its free space.
  Result<> check(std::uint64_t bytes) const;

  /// The same, and adds them to `claim`. Call it before they are written.
  Result<> grow(Claim& claim, std::uint64_t bytes);

  /// For thumbnails and other small things, by the space last measured; never waits. They are refused later than
  /// uploads, so that an upload costs none of them.
  bool has_room(std::uint64_t bytes) const { return bytes < room_; }

  /// For the archive, about once a second: the free space that footage may yet take, and what is to stay free besides.
  void keep_free(std::uint64_t for_footage, std::uint64_t margin);

  /// The most that was claimed at once since the last call.
  std::uint64_t take_peak();

 private:
  const std::filesystem::path folder_;
  std::atomic<std::uint64_t> kept_free_ = 0;
  std::atomic<std::uint64_t> room_ = UINT64_MAX;
  std::mutex mutex_;
  std::uint64_t claimed_ = 0;
  std::uint64_t peak_ = 0;
};

/// For people: "1.5 GB".
std::string spell_bytes(std::uint64_t bytes);

}  // namespace watchword

#pragma once

#include <condition_variable>
#include <mutex>

#include "base/disk_budget.hpp"
#include "base/error.hpp"
#include "speech/settings.hpp"
#include "speech/urgency.hpp"

namespace watchword::speech {

/// Keeps jobs, streams and spooled bytes within the settings. Safe on any thread.
class Door {
 public:
  enum class Entrant { file, stream };

  /// One job's or stream's share, given back when it is destroyed.
  class Place {
   public:
    Place() = default;
    Place(Place&& other) noexcept { *this = std::move(other); }
    Place& operator=(Place&& other) noexcept;
    ~Place();

    /// Fails as too_large or overloaded.
    Result<> reserve(std::uint64_t bytes);

    DiskBudget::Claim disk;  ///< Of its file.

   private:
    friend class Door;
    Door* door_ = nullptr;
    Entrant entrant_ = Entrant::file;
    std::uint64_t bytes_ = 0;
  };

  explicit Door(const Settings& settings) : settings_(settings) {}

  /// `announced` bytes are checked but not reserved, or a few clients that send nothing could fill the spool. The
  /// last eighth of the files' places is kept for high priorities.
  Result<Place> enter(Entrant entrant, sched::Priority priority, std::uint64_t announced = 0);

  /// These two enclose a task's life, up to the end of its last callback. Fails once closed.
  Result<> begin_task();
  void end_task();

  int count(Entrant entrant) const;

  void close();

  /// False if tasks are left at `deadline`.
  bool wait_until_empty(MonoTime deadline);

 private:
  Result<> check_open() const;
  Result<> check_room(std::uint64_t held, std::uint64_t more) const;
  int& count_of(Entrant entrant) { return entrant == Entrant::file ? files_ : streams_; }

  const Settings& settings_;
  mutable std::mutex mutex_;
  std::condition_variable emptied_;
  bool closed_ = false;
  int files_ = 0;
  int streams_ = 0;
  int tasks_ = 0;
  std::uint64_t spooled_ = 0;
};

}  // namespace watchword::speech

#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "base/disk_budget.hpp"
#include "base/error.hpp"
#include "config/settings/speech.hpp"
#include "speech/service/urgency.hpp"

namespace watchword::speech {

/// Keeps jobs, streams and spooled bytes within the settings. Safe on any thread.
class Admission {
 public:
  enum class Kind { file, stream };

  /// One job's or stream's share, given back when it is destroyed.
  class Permit {
   public:
    Permit() = default;
    Permit(Permit&& other) noexcept { *this = std::move(other); }
    Permit& operator=(Permit&& other) noexcept;
    ~Permit();

    /// Fails as too_large or overloaded.
    Result<> reserve(std::uint64_t bytes);

    DiskBudget::Claim disk;  ///< Of its file.

   private:
    friend class Admission;
    Admission* admission_ = nullptr;
    Kind kind_ = Kind::file;
    std::uint64_t bytes_ = 0;
    std::string account_;
  };

  explicit Admission(const config::Speech& settings) : settings_(settings) {}

  /// `announced` bytes are checked but not reserved, or a few clients that send nothing could fill the spool. The
  /// last eighth of the files' places is kept for high priorities, and half of that also for accounts that have no
  /// other.
  Result<Permit> enter(Kind kind, const Urgency& urgency, std::uint64_t announced = 0);

  /// These two enclose a task's life, up to the end of its last callback. Fails once closed.
  Result<> begin_task();
  void end_task();

  int count(Kind kind) const;

  void close();

  /// False if tasks are left at `deadline`.
  bool wait_until_empty(MonoTime deadline);

 private:
  Result<> check_open() const;
  Result<> check_room(std::uint64_t held, std::uint64_t more) const;
  int& count_of(Kind kind) { return kind == Kind::file ? files_ : streams_; }

  const config::Speech& settings_;
  mutable std::mutex mutex_;
  std::condition_variable emptied_;
  bool closed_ = false;
  int files_ = 0;
  int streams_ = 0;
  std::map<std::string, int> accounts_;  ///< How many permits each has.
  int tasks_ = 0;
  std::uint64_t spooled_ = 0;
};

}  // namespace watchword::speech

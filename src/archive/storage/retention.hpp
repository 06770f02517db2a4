#pragma once

#include "archive/storage/catalog.hpp"
#include "archive/storage/limits.hpp"
#include "archive/storage/prune_log.hpp"

namespace watchword::archive {

/// Chooses the footage that goes, oldest first, and never what is starred or has no row yet. One caller at a time, and
/// no star may be added during a call.
class Retention {
 public:
  Retention(Catalog& catalog, PruneLog& log) : catalog_(catalog), log_(log) {}

  Result<> prune_by_age(const Limits& limits, UtcTime now);

  /// Where stars fill a limit, footage without one still keeps its share, past the limit.
  Result<> prune_by_size(const Limits& limits, const std::string& overall_name = "storage.max_size");

  /// What those two would take in all, by camera. Nothing is deleted.
  struct Due {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    Duration length{};
    std::set<std::string> reasons;
  };
  Result<std::map<std::string, Due>> survey(const Limits& limits, UtcTime now,
                                            const std::string& overall_name = "storage.max_size") const;

  /// Frees at least `bytes` of the first disk, if it can, and gives the files that went. It works during an outage too,
  /// as far as prepare_for_outage() has looked ahead.
  std::vector<store::Recording> free(std::uint64_t bytes);

  /// The same for the second folder's disk. Gives the bytes that went.
  Result<std::uint64_t> free_second(std::uint64_t bytes);

  /// All footage from before this is in the second folder, so free() need not look at it.
  void set_oldest_unmoved(UtcTime start) { oldest_unmoved_ = start; }

  /// All of one camera's.
  Result<> delete_footage(const std::string& camera);

  /// Notes the oldest files that may go. Call it again, or forget them, when a star is added.
  Result<> prepare_for_outage();
  void forget_spares() { spares_.clear(); }

 private:
  /// The oldest files that a query finds and that have ended within its range, up to `bytes`.
  struct Demand {
    store::RecordingQuery query;
    std::string reason;
    std::uint64_t bytes = UINT64_MAX;
    std::optional<bool> in_first;  ///< If set, only one folder's are taken.
  };

  /// Meets a demand, and gives the bytes that it took.
  using Take = std::function<Result<std::uint64_t>(const Demand&)>;
  using Totals = std::map<std::string, std::uint64_t>;

  static std::vector<Demand> age_demands(const Totals& totals, const Limits& limits, UtcTime now);
  Result<> meet_sizes(const Totals& totals, const Limits& limits, const std::string& overall_name,
                      const Take& take) const;
  Result<std::vector<store::Recording>> choose(Demand demand, std::size_t most,
                                               const std::set<store::Recording>& taken = {}) const;
  Result<std::uint64_t> prune(const Demand& demand, std::size_t most);
  Result<> remove(std::span<const store::Recording> recordings, const std::string& reason);

  Demand of_first_disk(std::uint64_t bytes) const;

  Catalog& catalog_;
  PruneLog& log_;
  std::set<store::Recording> spares_;
  UtcTime oldest_unmoved_ = store::all_time.from;
};

std::uint64_t bytes_in(std::span<const store::Recording> recordings);
std::uint64_t bytes_in(const std::map<std::string, std::uint64_t>& by_camera);

inline std::uint64_t bytes_for(const std::map<std::string, std::uint64_t>& by_camera, const std::string& camera) {
  return by_camera.contains(camera) ? by_camera.at(camera) : 0;
}

}  // namespace watchword::archive

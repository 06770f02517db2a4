#pragma once

#include "archive/storage/catalog.hpp"

namespace watchword::archive {

/// How the files and the rows agree.
struct Audit {
  struct Finding {
    enum class Kind {
      missing,    ///< A row has no file.
      unlisted,   ///< A file has no row.
      misstated,  ///< A row's end or size is not its file's.
      damaged,    ///< Some or all of a file cannot be played.
    };

    Kind kind;
    store::Recording recording;  ///< As its row should be.
    std::filesystem::path file;
    Result<Duration> saved;  ///< Of a damaged file, by a repair.
  };

  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t unfiled = 0;  ///< Being written, or left for the next start.
  std::uint64_t foreign = 0;  ///< Not ours, and never touched.
  std::vector<Finding> findings;
  std::vector<store::Star> lost_stars;  ///< They have a copy beside the footage, and no row.
};

/// Changes nothing, and may run beside a server. Without a database, every file is unlisted. Both of these fail
/// while either folder of recordings is away.
Result<Audit> audit(const Layout& layout, const store::Database* database, Depth depth);

/// Saves what is sound in damaged files, makes the rows say what the files hold, restores stars, and clears the
/// notes of a mismatch. Gives what it found before. No server may run.
Result<Audit> rebuild_index(const Layout& layout, store::Database& database, Depth depth);

}  // namespace watchword::archive

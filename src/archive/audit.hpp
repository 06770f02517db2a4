#pragma once

#include "archive/shelf.hpp"

namespace watchword::archive {

/// How the files and the rows agree.
struct Audit {
  struct Finding {
    enum class Kind {
      missing,    ///< A row has no file.
      unlisted,   ///< A file has no row.
      misstated,  ///< A row's end or size is not its file's.
      damaged,    ///< Only the start of a file, or none of it, can be played. No repair helps.
    };

    Kind kind;
    store::Recording recording;  ///< As its row should be.
    std::filesystem::path file;
  };

  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t unfiled = 0;  ///< Being written, or left for the next start.
  std::uint64_t foreign = 0;  ///< Not ours, and never touched.
  std::vector<Finding> findings;
};

/// Changes nothing, and may run beside a server. Without a database, every file is unlisted.
Result<Audit> audit(const Layout& layout, const store::Database* database, Depth depth);

/// Makes the rows say what the files hold, and gives what it found before. No server may run.
Result<Audit> rebuild_index(const Layout& layout, store::Database& database, Depth depth);

/// Whether any camera has a folder for a day.
bool has_filed_footage(const Layout& layout);

}  // namespace watchword::archive

#pragma once

#include "archive/format/layout.hpp"
#include "store/database.hpp"

namespace watchword::archive {

/// Knows whether `recordings` is the folder that has the footage, and not a dangling link or the empty mount point of a
/// share that has gone. An empty file marks the folder, and the data folder remembers its name. One caller at a time.
class Volume {
 public:
  /// With nothing remembered, `has_rows` tells whether a folder without footage is suspect.
  Volume(Layout layout, bool has_rows);

  /// Changes nothing.
  Result<> verify() const;

  /// Creates and marks the folder if it is new, and holds it for this process. True if it was not held until now.
  /// Fails as a conflict if another server has it.
  Result<bool> hold();

 private:
  std::filesystem::path marker() const { return layout_.root() / (".watchword-" + id_); }
  bool is_marked() const;
  void mark();

  Layout layout_;
  bool has_rows_;
  std::string id_;
  bool known_ = false;  ///< The folder has been marked.
  bool apart_ = false;  ///< It was a link or a mount point, and so may go away and come back.
  std::optional<File> lock_;
};

/// False too if there is no database, or it does not answer.
bool lists_footage(const store::Database* database);

}  // namespace watchword::archive

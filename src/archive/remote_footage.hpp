#pragma once

#include <vector>

#include "archive/format/file.hpp"
#include "store/records.hpp"

namespace watchword::archive {

/// The footage that other nodes have. Safe on any thread.
class RemoteFootage {
 public:
  virtual ~RemoteFootage() = default;

  /// The files that have no row yet, as their nodes last told.
  virtual std::vector<store::Recording> unfiled() const = 0;

  /// Throws std::system_error, as do the file's calls.
  virtual File open(const store::Recording& recording) const = 0;

  /// Does not wait.
  virtual bool reaches(const std::string& node) const = 0;
};

}  // namespace watchword::archive

#pragma once

#include <map>
#include <set>

#include "archive/format/layout.hpp"

namespace watchword::archive {

/// Keeps a copy of each star beside its camera's footage, from which a repair restores it. One caller at a time. Its
/// calls throw std::system_error.
class StarCopies {
 public:
  explicit StarCopies(Layout layout) : layout_(std::move(layout)) {}

  /// Makes the copies agree with all the stars that there are. A copy goes only if its star was seen here before, so a
  /// database that was lost takes none with it.
  void update(const std::vector<store::Star>& stars);

  /// The folder is another than it was, and may lack them.
  void forget_copies() { copied_.clear(); }

  std::vector<store::Star> read() const;

 private:
  std::filesystem::path path_of(const store::Star& star) const;

  Layout layout_;
  std::set<std::filesystem::path> seen_;
  std::map<std::filesystem::path, std::string> copied_;  ///< With their notes.
};

}  // namespace watchword::archive

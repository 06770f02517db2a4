#pragma once

#include "archive/storage/catalog.hpp"

/// Takes a range out of a camera's footage. A file is cut between fragments, and goes on only from a keyframe, so a
/// little more than the range goes.
namespace watchword::archive {

/// The footage that goes with a range.
struct Removal {
  TimeRange range;  ///< The range, widened to the cuts.
  Duration length{};
  std::set<std::string> nodes;  ///< Those that have some of it.
};

/// Of all nodes' files. One that is out of reach counts as a whole. Changes nothing.
Result<Removal> foresee_removal(const Catalog& catalog, const std::string& camera, TimeRange range);

/// Of this node's finished files, for the thread that files. What follows the range is saved before anything is cut, so
/// a crash loses nothing, and calling it again completes the work.
Result<> cut_out(Catalog& catalog, const std::string& camera, TimeRange range);

/// Deletes the files that a repair has set aside, if they may reach into the range. What was sound in them is saved.
Result<> remove_damaged(const Catalog& catalog, const std::string& camera, TimeRange range);

}  // namespace watchword::archive

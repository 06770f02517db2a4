#pragma once

#include "archive/storage/catalog.hpp"
#include "base/problem.hpp"

/// Notices that the folder of recordings or the database has been replaced, which leaves the old footage out of reach.
/// New footage soon hides the signs, so a note in the data folder remembers it until a repair.
namespace watchword::archive {

Problems noted_mismatches(const Layout& layout);

/// Notes what it finds, and gives that with what was noted before. Call it before anything is filed in a folder.
Result<Problems> find_mismatches(const Catalog& catalog, store::Database& database);

Result<> clear_mismatches(const Layout& layout);

}  // namespace watchword::archive

#pragma once

#include <span>
#include <string_view>

#include "base/error.hpp"

/// Entry N takes a database from version N to N + 1. Never edit one that has been released; add one to each list.
namespace watchword::store {

inline constexpr int latest_version = 7;
/// The step to this version also groups the events that are there.
inline constexpr int version_of_visits = 7;

std::span<const char* const, latest_version> sqlite_migrations();
std::span<const char* const, latest_version> postgres_migrations();

Error newer_version(std::string_view database, int version);

}  // namespace watchword::store

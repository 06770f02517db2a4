#pragma once

#include <span>
#include <string_view>

#include "base/error.hpp"

/// Entry N takes a database from version N to N + 1. Never edit one that has been released; add one to each list.
namespace watchword::store {

inline constexpr int latest_version = 6;

std::span<const char* const, latest_version> sqlite_migrations();
std::span<const char* const, latest_version> postgres_migrations();

Error newer_version(std::string_view database, int version);

}  // namespace watchword::store

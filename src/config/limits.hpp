#pragma once

#include <cstddef>

/// What a configuration may hold. docs/limits.md states these.
namespace watchword::config::limits {

inline constexpr std::size_t file_bytes = 1 << 20;
inline constexpr std::size_t depth = 16;
inline constexpr std::size_t values = 200'000;        ///< With aliases written out.
inline constexpr std::size_t total_bytes = 16 << 20;  ///< Likewise.
inline constexpr std::size_t text_bytes = 4096;
inline constexpr std::size_t name_bytes = 200;
inline constexpr std::size_t cameras = 1000;
inline constexpr std::size_t shapes = 100;  ///< Of each kind, in one camera.
inline constexpr std::size_t points = 500;
inline constexpr std::size_t words = 1000;  ///< In a list of labels, hosts or watchwords.
inline constexpr std::size_t rules = 200;
inline constexpr std::size_t webhooks = 50;
inline constexpr std::size_t modes = 20;
inline constexpr std::size_t time_windows = 50;  ///< In one schedule.

}  // namespace watchword::config::limits

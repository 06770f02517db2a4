#pragma once

#include <span>
#include <string_view>

namespace watchword::server {

struct Asset {
  std::string_view path;
  std::string_view bytes;
};

/// The viewer's files and openapi.json, which cmake/embed.cmake puts in the program.
std::span<const Asset> embedded_assets();

}  // namespace watchword::server

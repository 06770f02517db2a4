#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "base/error.hpp"

namespace watchword::infer {

struct Download {
  std::string url;
  std::string token;        ///< A bearer token. A redirect to another scheme, host or port never gets it.
  std::string authorities;  ///< A file of certificates to trust in place of the system's.
  std::string sha256;       ///< Empty when any content will do.
  std::uint64_t max_bytes = 0;
  std::chrono::seconds stall_limit{15};
  /// Called on the downloading thread. The total is zero while unknown.
  std::function<void(std::uint64_t bytes, std::uint64_t total)> progress;
  std::string refusal_hint;  ///< Follows the status 401 or 403 in the error.
};

/// Makes `file`, whole and checked, or leaves it absent. Of the threads and processes that want one file, one
/// downloads it and the others wait. The error gives the cause alone, without the address.
Result<> download(const Download& request, const std::filesystem::path& file, std::stop_token stop = {});

}  // namespace watchword::infer

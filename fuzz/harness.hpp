#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace watchword::fuzz {

/// Each fuzzer defines this.
void try_input(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// The path of a file in memory that holds just these bytes, until the next call.
inline std::string as_file(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace watchword::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry, once in each program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  watchword::fuzz::try_input({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

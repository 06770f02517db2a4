#include "base/format.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace watchword {

std::string format_arguments(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

void print_arguments(std::string_view format, std::format_args arguments) {
  if (std::puts(format_arguments(format, arguments).c_str()) < 0 || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

}  // namespace watchword

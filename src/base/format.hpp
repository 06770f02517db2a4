#pragma once

#include <format>
#include <string>

/// Use these for std::format and std::println, whose code takes seconds to compile in every file that calls them.
namespace watchword {

std::string format_arguments(std::string_view format, std::format_args arguments);
void print_arguments(std::string_view format, std::format_args arguments);

template <class... Args>
std::string formatted(std::format_string<Args...> format, Args&&... args) {
  return format_arguments(format.get(), std::make_format_args(args...));
}

/// To standard output, at once. Throws if it cannot be written.
template <class... Args>
void print_line(std::format_string<Args...> format, Args&&... args) {
  print_arguments(format.get(), std::make_format_args(args...));
}

}  // namespace watchword

#pragma once

#include <format>
#include <string_view>

/// The log goes to standard error. Every line has passwords removed, whoever wrote it.
namespace watchword::log {

enum class Level { debug, info, warning, error };

void set_level(Level level);
bool enabled(Level level);
void write(Level level, std::string_view format, std::format_args arguments);

template <class... Args>
void debug(std::format_string<Args...> format, Args&&... args) {
  write(Level::debug, format.get(), std::make_format_args(args...));
}

template <class... Args>
void info(std::format_string<Args...> format, Args&&... args) {
  write(Level::info, format.get(), std::make_format_args(args...));
}

template <class... Args>
void warning(std::format_string<Args...> format, Args&&... args) {
  write(Level::warning, format.get(), std::make_format_args(args...));
}

template <class... Args>
void error(std::format_string<Args...> format, Args&&... args) {
  write(Level::error, format.get(), std::make_format_args(args...));
}

}  // namespace watchword::log

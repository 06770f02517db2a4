#pragma once

#include <chrono>
#include <expected>
#include <string>
#include <utility>

#include "base/format.hpp"

namespace watchword {

/// Who can mend a failure. Callers map this to an exit code or an HTTP status.
enum class Fault {
  invalid,
  forbidden,
  not_found,
  conflict,
  too_large,
  unavailable,
  cancelled,
  internal,
  overloaded,
  expired
};

/// A failure that a user can cause. The message names the thing, the cause and the way out.
struct Error {
  Fault fault = Fault::internal;
  std::string message;
  std::string param;                   ///< The setting or field at fault, if one is.
  std::chrono::seconds retry_after{};  ///< For an overload, if it is known.
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> fail(Fault fault, std::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fault, format_arguments(format.get(), std::make_format_args(args...))});
}

}  // namespace watchword

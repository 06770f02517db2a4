#pragma once

#include "access/throttle.hpp"
#include "base/error.hpp"

namespace watchword::access {

/// Slows the guessing of passwords. An attempt counts from its start, so many at once gain nothing. Safe on any thread.
class Logins {
 public:
  struct Attempt {
    std::string address;
    std::string name;
  };

  /// Fails as overloaded, with the time to wait.
  Result<> begin(const Attempt& attempt, MonoTime now = mono_now());

  /// For the right password, and for one that was never checked.
  void forgive(const Attempt& attempt);

 private:
  Throttle throttle_;
};

}  // namespace watchword::access

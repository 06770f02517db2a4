#pragma once

#include <atomic>
#include <functional>

#include "base/error.hpp"

namespace watchword::whisper {

/// Counts the threads that are at work on one model, so that a lone window can use the cores that the others leave.
class Cores {
 public:
  /// Counts the thread that holds it.
  class Claim {
   public:
    explicit Claim(Cores& cores) : cores_(cores) { ++cores_.busy_; }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { --cores_.busy_; }

   private:
    Cores& cores_;
  };

  explicit Cores(int count) : count_(count) {}

  /// Runs `part` for each number below `parts`, on the calling thread, which holds a claim, and on helpers. A helper
  /// has the caller's priority, and leaves when its core is wanted. No part is begun after a failure.
  Result<> share(int parts, const std::function<Result<>(int)>& part);

 private:
  int count_;
  std::atomic<int> busy_ = 0;
};

}  // namespace watchword::whisper

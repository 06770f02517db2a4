#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "base/wait.hpp"

namespace watchword::store {

/// Cuts a connection whose answer is overdue. libpq alone would wait for ever on a server that is frozen, since its
/// kernel still answers. Safe on any thread.
class SocketWatch {
  struct Entry {
    int socket;
    MonoTime deadline;
  };

 public:
  /// The socket is watched while this lives. It holds a copy of the descriptor, since libpq closes its own on failure.
  class Guard {
   public:
    Guard(SocketWatch& watch, int socket, MonoTime deadline) : watch_(watch) {
      const std::scoped_lock lock(watch_.mutex_);
      entry_ = watch_.entries_.insert(watch_.entries_.end(), {dup(socket), deadline});
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      const std::scoped_lock lock(watch_.mutex_);
      close(entry_->socket);
      watch_.entries_.erase(entry_);
    }

   private:
    SocketWatch& watch_;
    std::list<Entry>::iterator entry_;
  };

 private:
  void run(const std::stop_token& stop) {
    while (sleep_until(mono_now() + std::chrono::milliseconds(500), stop)) {
      const std::scoped_lock lock(mutex_);
      for (const Entry& entry : entries_) {
        if (mono_now() > entry.deadline) shutdown(entry.socket, SHUT_RDWR);
      }
    }
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace watchword::store

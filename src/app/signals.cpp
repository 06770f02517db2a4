#include "app/signals.hpp"

#include <sys/time.h>
#include <unistd.h>

#include "infer/session.hpp"

namespace watchword::app {
namespace {

sigset_t set_of(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

const sigset_t heeded_signals = set_of({SIGINT, SIGTERM, SIGHUP});

}  // namespace

sigset_t hold_signals() {
  pthread_sigmask(SIG_BLOCK, &heeded_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return set_of({SIGINT, SIGTERM});
}

void wait_for_stop(const std::function<void()>& reload) {
  // Left alone, each thread's heap stays as large as it has ever been, and so memory creeps up for days.
  const timespec trim_interval{.tv_sec = 10};
  for (int received = 0; received != SIGINT && received != SIGTERM;) {
    received = sigtimedwait(&heeded_signals, nullptr, &trim_interval);
    if (received == SIGHUP) reload();
    if (received < 0) infer::return_free_memory();
  }
}

void exit_soon_whatever_hangs() {
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view message = "watchword: stopped without waiting for a call that hangs\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(0);
  });
  const itimerval limit{.it_value = {.tv_sec = 1, .tv_usec = 800'000}};
  setitimer(ITIMER_REAL, &limit, nullptr);
}

}  // namespace watchword::app

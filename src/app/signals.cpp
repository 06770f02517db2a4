#include "app/signals.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <string_view>
#include <tuple>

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
  for (int received = 0; received != SIGINT && received != SIGTERM;) {
    received = sigwaitinfo(&heeded_signals, nullptr);
    if (received == SIGHUP) reload();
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

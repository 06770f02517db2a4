#pragma once

#include <csignal>
#include <functional>

/// How `serve` is told to reload and to stop.
namespace watchword::app {

/// Call it before any thread starts, so that they all leave the signals to the main one. Gives those that stop.
sigset_t hold_signals();

/// Returns on a signal to stop. Meanwhile it calls `reload` for each SIGHUP.
void wait_for_stop(const std::function<void()>& reload);

/// Every wait of ours can be interrupted, but a name lookup or a dead disk cannot.
void exit_soon_whatever_hangs();

}  // namespace watchword::app

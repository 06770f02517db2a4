#pragma once

namespace watchword::app {

/// Runs the command that the arguments name. Gives 0 on success, 1 on a failure and 2 on wrong usage.
int run_command_line(int count, char** arguments);

}  // namespace watchword::app

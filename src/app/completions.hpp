#pragma once

#include <span>

namespace CLI {
class App;
}

namespace watchword::app {

/// For the scripts in packaging/completions: prints what the last of `words` may become, each with a tab and its
/// purpose. `words` follow the program's name. Prints nothing where a file's name or free text belongs.
void print_completions(const CLI::App& program, std::span<char* const> words);

}  // namespace watchword::app

#include "app/completions.hpp"

#include <CLI/CLI.hpp>
#include <ranges>

#include "base/format.hpp"

namespace watchword::app {
namespace {

void offer_word(std::string_view typed, const std::string& word, const std::string& purpose) {
  if (word.starts_with(typed)) print_line("{}\t{}", word, purpose);
}

/// CLI11 gives an option's choices only as its help shows them: TEXT:{a,b}.
void offer_choices(std::string_view typed, const CLI::Option& option, std::string_view before) {
  const std::string type = option.get_type_name();
  const std::size_t opening = type.find('{');
  if (opening == std::string::npos) return;
  const std::string choices = type.substr(opening + 1, type.find('}') - opening - 1);
  for (const auto choice : std::views::split(choices, ',')) {
    offer_word(typed, formatted("{}{}", before, std::string_view(choice)), "");
  }
}

const CLI::Option* option_with_value(const CLI::App& command, std::string_view word) {
  const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(std::string(word)) : nullptr;
  return option != nullptr && option->get_items_expected_max() > 0 ? option : nullptr;
}

}  // namespace

void print_completions(const CLI::App& program, std::span<char* const> words) {
  if (words.empty()) return;
  const CLI::App* command = &program;
  const CLI::Option* awaiting_value = nullptr;
  for (const std::string_view word : words.first(words.size() - 1)) {
    if (word == "=") continue;  // Bash makes three words of --format=srt.
    if (awaiting_value != nullptr) {
      awaiting_value = nullptr;
    } else if (const CLI::App* inner = command->get_subcommand_no_throw(std::string(word))) {
      command = inner;
    } else {
      awaiting_value = option_with_value(*command, word);
    }
  }

  const std::string_view typed = words.back();
  if (awaiting_value != nullptr) {
    offer_choices(typed == "=" ? "" : typed, *awaiting_value, "");
  } else if (const std::size_t equals = typed.find('='); equals != std::string_view::npos) {
    const CLI::Option* option = option_with_value(*command, typed.substr(0, equals));
    if (option != nullptr) offer_choices(typed, *option, typed.substr(0, equals + 1));
  } else if (typed.starts_with('-')) {
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) offer_word(typed, "--" + name, option->get_description());
    }
  } else {
    for (const CLI::App* inner : command->get_subcommands({})) {
      offer_word(typed, inner->get_name(), inner->get_description());
    }
  }
}

}  // namespace watchword::app

#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace watchword::config {

/// Settings from YAML or JSON, in one form for one validator.
struct Node {
  /// Every scalar starts as text, so a password keeps its spelling. Reading a number or flag makes it a literal.
  enum class Kind { empty, text, literal, list, map };

  Kind kind = Kind::empty;
  std::string key;  ///< Its name in the map that holds it.
  std::string text;
  std::vector<Node> children;
  int line = 0;            ///< Zero when it is not from the file.
  bool bracketed = false;  ///< A list or map in [] or {}.
  std::string unfolded;    ///< The text with its line breaks, if YAML has joined lines that have no quotes.
};

/// How a file's text ends.
struct FileEnd {
  int lines = 0;
  bool in_comment = false;
  bool in_line = false;  ///< With no line break.
  bool marked = false;   ///< By YAML's "...".
};

/// Thrown for wrong settings. Configuration turns it into an Error, so it never leaves this module.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& why, std::string at_path = {}, int at_line = 0)
      : std::runtime_error(why), path(std::move(at_path)), line(at_line) {}

  std::string path;  ///< Such as "zones.porch.polygon".
  int line;
};

/// The settings are no longer as the client saw them.
struct Conflict : Refusal {
  using Refusal::Refusal;
};

inline std::string join_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}

/// Writes out aliases and merge keys.
Node read_yaml(const std::filesystem::path& file, FileEnd& end);

Node to_node(const nlohmann::json& value);

/// Leaves out keys whose values are empty, or maps of nothing.
nlohmann::json to_document(const Node& node);

}  // namespace watchword::config

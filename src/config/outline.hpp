#pragma once

#include <string>
#include <vector>

#include "config/changes.hpp"
#include "config/node.hpp"

namespace watchword::config {

/// Which keys a file has, in its order and without their values. YAML that is cut off after any line is still YAML, so
/// only the outline of the file as it was last taken can tell. The members' names are the stored format.
struct Outline {
  using Path = std::vector<std::string>;

  Outline() = default;
  Outline(std::string name, const Node& root, const FileEnd& file_end);

  /// Empty for text that is none.
  static Outline parse(std::string_view text);
  std::string text() const;

  bool has(const Path& path) const;

  std::string file;  ///< Absolute. Empty when there is no file.
  std::vector<Path> paths;
  int last_key_line = 0;
  FileEnd end;
  std::vector<std::string> blank_masks;  ///< The cameras whose `privacy_masks` has no value. It is not stored.
};

enum class Occasion { start, reload };

/// Throws a Refusal if the file is cut off and that would cost something, or may be and that would uncover what a mask
/// hides. Otherwise it gives warnings.
std::vector<std::string> check_whole(const Outline& now, const Outline& before, const Changes& changes,
                                     Occasion occasion);

}  // namespace watchword::config

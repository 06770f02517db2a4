#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "config/node.hpp"

namespace watchword::config {

/// What one pass over some settings shares.
struct Reading {
  /// Set for the file only. Without it, `${NAME}` and paths are left as they are.
  std::optional<std::filesystem::path> folder;
  std::vector<Refusal> warnings;
};

/// Reads one node as a typed value, or throws a Refusal that names its place. Messages never quote text, which
/// may be a password. Reading respells the node in one standard way, so equal settings give equal documents.
class Field {
 public:
  struct Key {
    std::string name;
    std::function<void(const Field&)> read;
    bool required = false;
    bool secret = false;  ///< Part of a password may be mistaken for the next key, or for a comment.
  };

  Field(Node& node, Reading& reading, std::string path = {});

  const std::string& name() const { return node_->key; }
  const Reading& reading() const { return *reading_; }

  /// Whether these keys, each within the one before, lead to a value.
  bool has(std::initializer_list<std::string_view> keys) const;

  [[noreturn]] void refuse(const std::string& why) const;
  void warn(const std::string& why) const;

  std::string exact_text() const;
  /// Trimmed, and not empty.
  std::string text() const;
  /// Replaces the value's text.
  std::string respell(std::string text) const;
  /// Replaces the key of a member that named() gave.
  std::string rename(std::string name) const { return node_->key = std::move(name); }
  bool flag() const;
  double number() const;
  double number(double least, double most) const;
  /// From 0 to 1, or a percentage such as 25%.
  double fraction() const;
  int integer(int least, int most) const;
  /// Where `most` is over a year, "m" could be months, and is refused.
  Duration duration(Duration least, Duration most) const;
  /// Such as 200GB or 1.5 GiB.
  std::uint64_t size() const;
  /// A list of texts, or one text, split as split_list() does.
  std::vector<std::string> words() const;
  std::vector<std::string> labels() const;
  /// The same, where each must be something that can be said.
  std::vector<std::string> phrases() const;
  /// A list of texts, or one text with commas. A name may hold any punctuation, so that is left to match_names().
  std::vector<std::string> names() const;

  std::vector<Field> list(std::size_t most, std::string_view example) const;
  /// A list of maps, or one map alone.
  std::vector<Field> maps(std::size_t most, std::string_view example) const;
  /// The members of a map whose keys the user chooses.
  std::vector<Field> named(std::size_t most) const;
  /// Reads a map with fixed keys. A key with no value counts as absent.
  void read_keys(const std::vector<Key>& keys) const;

 private:
  Field member(Node& child) const;
  void set_literal(std::string text) const;
  std::string expanded_text() const;
  /// `split` takes an entry's text, and whether it stands alone in place of a list.
  std::vector<std::string> items(const std::function<std::vector<std::string>(std::string_view, bool)>& split) const;
  std::vector<std::string> respell_list(std::vector<std::string> items) const;
  std::string with_environment(std::string_view text) const;
  [[noreturn]] void refuse_key(Node& child, const std::vector<Key>& keys) const;

  Node* node_;
  Reading* reading_;
  std::string path_;
};

/// Why `name` cannot be the name of a zone or line, if it cannot.
std::optional<std::string> name_fault(std::string_view name);

/// The same for a camera's id, which is also part of a route.
std::optional<std::string> id_fault(std::string_view id);

}  // namespace watchword::config

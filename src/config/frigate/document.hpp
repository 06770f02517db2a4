#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <span>

#include "config/node.hpp"

/// Private to the import.
namespace watchword::config::frigate {

using Output = nlohmann::ordered_json;

/// The node at these keys, with dots between them. Null if there is none, or it has no value.
const Node* node_at(const Node* from, std::string_view keys);

/// A list's or a map's members, or one text alone. None for null.
std::span<const Node> members_of(const Node* node);

/// A Frigate file, and the account of it: every value is either taken, or named in the notes.
class Document {
 public:
  explicit Document(Node root) : root_(std::move(root)) {}

  const Node* root() const { return &root_; }

  /// A camera's own setting, or else the top level's.
  const Node* inherited(const Node& camera, std::string_view keys);

  // These take the value. They give nothing for null, and nothing but a note for a value of another kind.
  std::optional<std::string> text(const Node* node);
  std::optional<double> number(const Node* node);
  std::optional<bool> flag(const Node* node);
  std::vector<std::string> words(const Node* node);

  void take(const Node* node) { taken_.insert(node); }
  void leave_out(const Node& node, const std::string& why) { remark(node, "left out: " + why); }
  void remark(const Node& node, const std::string& words) { remarks_[&node].insert(words); }

  /// In our spelling, with `{FRIGATE_NAME}` as a variable. `literal` respells the text between the variables.
  using Respell = std::string (*)(std::string_view);
  std::string with_variables(std::string_view text, Respell literal = nullptr);

  /// Each starts with `file` and its line.
  std::vector<std::string> notes(const std::string& file) const;

 private:
  using Notes = std::set<std::pair<int, std::string>>;

  bool is_touched(const Node& node) const;
  void add_notes(const Node& node, const std::string& path, bool taken, Notes& notes) const;

  const Node root_;
  std::set<const Node*> taken_;
  std::map<const Node*, std::set<std::string>> remarks_;
  std::set<std::string> variables_;
};

std::optional<double> number_in(std::string_view text);

// Each of these adds its part of one camera to `camera`.

/// False if the camera has no stream that can be read.
bool carry_streams(Document& file, const Node& from, Output& camera);
void carry_scene(Document& file, const Node& from, Output& camera);
void carry_recording(Document& file, const Node& from, Output& camera);

}  // namespace watchword::config::frigate

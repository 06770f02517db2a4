#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <sstream>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/limits.hpp"
#include "config/node.hpp"
#include "config/text_file.hpp"

namespace watchword::config {
namespace {

/// Text copied from a web page brings things that the parser would blame on something else.
void check_pasted(std::string_view content, int line) {
  constexpr std::string_view no_break = "\u00A0";
  if (content.starts_with("```")) throw Refusal("this is a Markdown fence, not YAML; remove the line", {}, line);
  if (content.starts_with(no_break) || content.substr(content.find(':') + 1).starts_with(no_break)) {
    throw Refusal("this line has a no-break space where YAML needs a plain one; type its spaces again", {}, line);
  }
}

/// Ends lines with "\n" and indents them with spaces. YAML forbids tabs there, but alone they are unambiguous.
std::string tidy_lines(std::string text) {
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  std::string tidy;
  bool spaces = false;
  bool tabs = false;
  int number = 0;
  for (const auto part : text | std::views::split('\n')) {
    ++number;
    const std::string_view line(part);
    const std::string_view content = trim(line);
    if (!content.empty() && !content.starts_with('#')) {
      check_pasted(content, number);
      const std::string_view indent = line.substr(0, line.find(content.front()));
      spaces = spaces || indent.contains(' ');
      tabs = tabs || indent.contains('\t');
      if (spaces && tabs) throw Refusal("the file is indented with both tabs and spaces; use spaces only", {}, number);
    }
    if (!content.empty()) tidy.append(line.find(content.front()), ' ').append(content);
    tidy += '\n';
  }
  // Without a last line, the parser lets an unclosed quote swallow the rest of the file.
  return tidy + "#";
}

FileEnd find_end(std::string_view text) {
  const std::string_view filled = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const std::string_view last = trim(filled.substr(filled.find_last_of("\r\n") + 1));
  return {.lines = static_cast<int>(std::ranges::count(filled, '\n')) + 1,
          .in_comment = last.starts_with('#'),
          .in_line = text.find_first_of("\r\n", filled.size()) == std::string_view::npos,
          .marked = last == "..."};
}

/// `value` with the line breaks that `source`, where it starts, has for its spaces. Empty if there are none.
std::string unfold(std::string_view value, std::string_view source) {
  if (source.starts_with(value)) return {};
  std::string lines;
  while (!value.empty()) {
    const auto same = std::ranges::mismatch(value, source).in1 - value.begin();
    lines += value.substr(0, same);
    if (same == std::ssize(value)) break;
    if (!source.substr(same).starts_with('\n')) return {};
    lines += '\n';
    value = trim(value.substr(same));
    source = trim(source.substr(same));
  }
  return lines;
}

/// Builds the tree from the parser's events, so that limits are enforced before the memory is spent.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) {}

  Node take() { return std::move(root_); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;             ///< Read, and waiting for its value.
    std::map<std::string, int> lines{};  ///< Where each key is.
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser gives empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) refuse(mark.line + 1, "remove the stray comma");
    anchors_.clear();
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node node{.line = mark.line + 1};
    spend(node, open_.size(), node.line);
    add(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node{.kind = Node::Kind::text, .text = value, .line = mark.line + 1};
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      refuse(node.line,
             "YAML takes text that starts with \"!\" for a tag; put it in quotes, or use ${NAME} for a secret");
    }
    if (!is_utf8(value)) refuse(node.line, "this text is not UTF-8; save the file as UTF-8");
    if (tag == "?") node.unfolded = unfold(value, text_.substr(std::min<std::size_t>(mark.pos, text_.size())));
    spend(node, open_.size(), node.line);
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark.line + 1, "an alias cannot be inside its own anchor");
    spend(found->second, open_.size(), mark.line + 1);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    begin({.kind = Node::Kind::list, .line = mark.line + 1, .bracketed = style == YAML::EmitterStyle::Flow}, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    begin({.kind = Node::Kind::map, .line = mark.line + 1, .bracketed = style == YAML::EmitterStyle::Flow}, anchor);
  }

  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

  void begin(Node node, YAML::anchor_t anchor) {
    spend(node, open_.size(), node.line);
    open_.push_back({.node = std::move(node), .anchor = anchor});
  }

  void end() {
    if (open_.back().lines.contains("<<")) merge(open_.back());
    Open done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.node), done.anchor);
  }

  /// A map's own keys win over merged ones, and an earlier source over a later one.
  void merge(Open& map) const {
    const auto found = std::ranges::find(map.node.children, "<<", &Node::key);
    Node merged = std::move(*found);
    map.node.children.erase(found);
    const int line = merged.line;
    for (Node& source : merged.kind == Node::Kind::list ? std::span(merged.children) : std::span(&merged, 1)) {
      if (source.kind != Node::Kind::map) refuse(line, "\"<<\" takes the alias of a map, such as *defaults");
      for (Node& child : source.children) {
        if (map.lines.emplace(child.key, child.line).second) map.node.children.push_back(std::move(child));
      }
    }
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (node.kind == Node::Kind::empty) return;
      if (root_.kind != Node::Kind::empty)
        refuse(node.line, "a second document starts here; check the indentation, or remove the \"---\"");
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.key = std::move(parent.key->text);
      node.line = parent.key->line;
      parent.key.reset();
      parent.node.children.push_back(std::move(node));
    } else {
      if (node.kind != Node::Kind::text) refuse(node.line, "a key must be plain text; put it in quotes");
      const auto [first, fresh] = parent.lines.emplace(node.text, node.line);
      parent.key = std::move(node);
      if (!fresh) refuse(parent.key->line, formatted("is also on line {}; keep one", first->second));
    }
  }

  void spend(const Node& node, std::size_t depth, int line) {
    if (depth > limits::depth) refuse(line, formatted("settings may nest at most {} deep", limits::depth));
    bytes_ += node.key.size() + node.text.size();
    if (++values_ > limits::values || bytes_ > limits::total_bytes) {
      refuse(line, formatted("the file holds more than {} values or {} MiB once its aliases are written out",
                             limits::values, limits::total_bytes >> 20));
    }
    for (const Node& child : node.children) spend(child, depth + 1, line);
  }

  [[noreturn]] void refuse(int line, const std::string& why) const {
    std::string path;
    for (const Open& level : open_) {
      if (!level.key) continue;
      path = join_path(path, level.key->text.substr(0, limits::name_bytes));
      if (level.key->text == "password" || level.key->text == "token") break;  // What follows is the secret.
    }
    throw Refusal(why, path, line);
  }

  std::string_view text_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  int document_start_ = -1;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Node read_yaml(const std::filesystem::path& file, FileEnd& end) {
  const std::string typed = read_text_file(file);
  end = find_end(typed);
  const std::string text = tidy_lines(typed);
  std::istringstream stream(text);
  TreeBuilder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    // After a colon, the parser quotes the file, and that may be a password.
    const std::string cause = error.msg.substr(0, error.msg.find(':'));
    const int last_line = static_cast<int>(std::ranges::count(trim(text.substr(0, text.size() - 1)), '\n')) + 1;
    if (cause == YAML::ErrorMsg::EOF_IN_SCALAR) throw Refusal("a quote is still open here; close it", {}, last_line);
    throw Refusal(formatted("this is not YAML ({}); check the indentation and brackets, and put quotes round a value "
                            "that holds any of {}",
                            cause, ": # , ? * & ! @ % [ ] { }"),
                  {}, std::min(error.mark.line + 1, last_line));
  }
  return builder.take();
}

}  // namespace watchword::config

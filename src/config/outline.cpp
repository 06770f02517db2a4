#include "config/outline.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword::config {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileEnd, lines, in_comment, in_line, marked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline, file, paths, last_key_line, end)

namespace {

using Path = Outline::Path;

void trace(const Node& node, const Path& path, Outline& outline) {
  if (node.kind == Node::Kind::empty) {
    if (path.size() == 3 && path[0] == "cameras" && path[2] == "privacy_masks") outline.blank_masks.push_back(path[1]);
    return;
  }
  if (!path.empty()) outline.paths.push_back(path);
  outline.last_key_line = std::max(outline.last_key_line, node.line);
  const auto below = [&](std::string name) {
    Path longer = path;
    longer.push_back(std::move(name));
    return longer;
  };
  if (node.kind == Node::Kind::map) {
    // Keys that `<<` brings come last in the map, though not in the file.
    std::vector<const Node*> members;
    members.reserve(node.children.size());
    for (const Node& child : node.children) members.push_back(&child);
    std::ranges::stable_sort(members, {}, &Node::line);
    for (const Node* member : members) {
      if (!path.empty() || !member->key.starts_with("x-")) trace(*member, below(member->key), outline);
    }
  } else if (!node.bracketed) {
    for (std::size_t index = 0; index < node.children.size(); ++index)
      trace(node.children[index], below(std::to_string(index)), outline);
  }
  // A closing bracket shows that nothing is missing before it.
  if (node.bracketed) outline.paths.push_back(below(""));
}

/// If the file seems cut off, the index in `before` from which paths may be lost by that.
std::optional<std::size_t> find_cut(const Outline& now, const Outline& before, const std::set<Path>& present) {
  if (now.end.marked) return std::nullopt;
  if (before.end.marked || now.paths.empty()) return 0;
  if (now.end.in_comment && now.end.lines >= before.last_key_line) return std::nullopt;  // The end is commented out.
  const auto last = std::ranges::find(before.paths, now.paths.back());
  if (last == before.paths.end() ||
      std::any_of(last + 1, before.paths.end(), [&](const Path& path) { return present.contains(path); })) {
    return std::nullopt;
  }
  return last + 1 - before.paths.begin();
}

bool has_saved_change(const Path& path, const Changes& changes) {
  if (path.size() < 2) return false;
  if (path[0] == "detector") return changes.detector.contains(path[1]);
  if (path[0] == "alerts") {
    return changes.alerts.contains(path[1]) || (path.size() > 2 && changes.alerts.contains(path[1] + "." + path[2]));
  }
  const auto camera = std::ranges::find(changes.cameras, path[1], &CameraChanges::id);
  if (path[0] != "cameras" || path.size() < 3 || camera == changes.cameras.end()) return false;
  return camera->keys.contains(path[2]) || !camera->removed.empty();
}

/// Whole lines that are taken from the end are an ordinary edit, unless the cameras all go with them. A start gives it
/// the benefit of the doubt, since a server that does not run records nothing.
bool may_be_meant(const Outline& now, const Outline& before, Occasion occasion) {
  if (now.paths.empty()) return false;
  if (occasion == Occasion::start) return true;
  return (!now.end.in_line || before.end.in_line) && (now.has({"cameras"}) || !before.has({"cameras"}));
}

bool is_mask(const Path& path, const Outline& now) {
  return path.size() >= 3 && path[0] == "cameras" && path[2] == "privacy_masks" && !path.back().empty() &&
         now.has({"cameras", path[1]});
}

bool is_costly(const Path& path, const Changes& changes) {
  if (path.back().empty()) return false;
  if (path[0] == "cameras" && path.size() > 2 && is_among(path[2], {"storage", "record"})) return true;
  return path[0] == "storage" || has_saved_change(path, changes) || (path[0] == "cameras" && path.size() == 2) ||
         (path[0] == "alerts" && path.size() == 3);
}

std::string spell_path(const Path& path) {
  std::string spelled;
  for (std::size_t index = 0; index < std::min<std::size_t>(path.size(), 3); ++index)
    spelled = join_path(spelled, path[index]);
  return spelled;
}

}  // namespace

Outline::Outline(std::string name, const Node& root, const FileEnd& file_end) : file(std::move(name)), end(file_end) {
  trace(root, {}, *this);
}

Outline Outline::parse(std::string_view text) try {
  return nlohmann::json::parse(text).get<Outline>();
} catch (const nlohmann::json::exception&) {
  return {};
}

std::string Outline::text() const {
  return nlohmann::json(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool Outline::has(const Path& path) const { return std::ranges::contains(paths, path); }

std::vector<std::string> check_whole(const Outline& now, const Outline& before, const Changes& changes,
                                     Occasion occasion) {
  if (now.file.empty() || now.file != before.file) return {};
  const auto refuse = [&](const std::string& how, const Path& path) {
    throw Refusal(
        formatted("{} {} {}, as if it were not wholly saved; save it again or, if that is meant, end it "
                  "with a line of three dots (...)",
                  now.file, how, spell_path(path)));
  };
  const std::set<Path> present(now.paths.begin(), now.paths.end());
  std::vector<std::string> warnings;
  const auto cut = find_cut(now, before, present);
  const bool meant = may_be_meant(now, before, occasion);
  Path reported;  // What lies below it needs no warning of its own.
  for (const auto& [index, path] : before.paths | std::views::enumerate) {
    if (present.contains(path)) continue;
    const bool cut_off = cut && std::cmp_greater_equal(index, *cut);
    if (cut_off && (is_mask(path, now) || (!meant && is_costly(path, changes)))) {
      refuse(now.paths.empty() ? "is empty, and no longer has" : "ends before", path);
    }
    if (cut_off && is_costly(path, {}) &&
        (reported.empty() || std::ranges::mismatch(reported, path).in1 != reported.end())) {
      reported = path;
      warnings.push_back(formatted("{} ends before {}, which it had; if it is cut off, save it again and reload",
                                   now.file, spell_path(path)));
    }
    if (path.size() != 3 || path[0] != "cameras" || path[2] != "privacy_masks" || !now.has({"cameras", path[1]}))
      continue;
    if (std::ranges::contains(now.blank_masks, path[1])) {
      throw Refusal("has no value, which would uncover what was masked; check the lines below it, or write [] for none",
                    spell_path(path));
    }
    warnings.push_back(spell_path(path) + ": is no longer in the file, so the file's masks hide nothing from now on");
  }
  // The last value may be cut too.
  if (cut && !meant && now.end.in_line && !before.end.in_line && !now.paths.empty() &&
      !now.paths.back().back().empty() && has_saved_change(now.paths.back(), changes)) {
    refuse("ends within the line of", now.paths.back());
  }
  return warnings;
}

}  // namespace watchword::config

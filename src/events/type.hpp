#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace watchword::events {

/// Only the names are stored, so the order is free. It is that of `types` below.
enum class Type {
  object_start,
  object_end,
  zone_enter,
  zone_exit,
  zone_dwell,
  line_cross,
  speech,
  watchword,
  trigger,
  motion_start,
  motion_end,
  scene_change,
  camera_online,
  camera_offline,
};

/// What an event is about, and so which of its fields are set. One in a zone or on a line has a track too.
enum class Subject { track, zone, line, words, trigger, motion, scene, connection };

/// A track, a stay in a zone and motion each last from one event to another.
enum class Edge { none, begins, ends };

struct TypeInfo {
  std::string_view name;
  Subject subject;
  std::string_view phrase;  ///< For a notification. The zone's or line's name follows it.
  Edge edge = Edge::none;
};

inline constexpr auto types = std::to_array<TypeInfo>({
    {"object.start", Subject::track, "appeared", Edge::begins},
    {"object.end", Subject::track, "has gone", Edge::ends},
    {"zone.enter", Subject::zone, "entered ", Edge::begins},
    {"zone.exit", Subject::zone, "left ", Edge::ends},
    {"zone.dwell", Subject::zone, "is staying in "},
    {"line.cross", Subject::line, "crossed "},
    {"speech", Subject::words, "heard"},
    {"watchword", Subject::words, "heard"},
    {"trigger", Subject::trigger, "set off "},
    {"motion.start", Subject::motion, "motion began", Edge::begins},
    {"motion.end", Subject::motion, "motion ended", Edge::ends},
    {"scene.change", Subject::scene, "the scene changed"},
    {"camera.online", Subject::connection, "came online"},
    {"camera.offline", Subject::connection, "went offline"},
});

inline constexpr auto type_names = [] {
  std::array<std::string_view, types.size()> names;
  std::ranges::transform(types, names.begin(), &TypeInfo::name);
  return names;
}();

constexpr const TypeInfo& info(Type type) { return types.at(std::to_underlying(type)); }
constexpr std::string_view name_of(Type type) { return info(type).name; }

/// The first part of its name, such as "zone".
constexpr std::string_view group_of(Type type) { return name_of(type).substr(0, name_of(type).find('.')); }

constexpr std::optional<Type> parse_type(std::string_view name) {
  const auto* const found = std::ranges::find(type_names, name);
  return found == type_names.end() ? std::nullopt : std::optional(static_cast<Type>(found - type_names.begin()));
}

}  // namespace watchword::events

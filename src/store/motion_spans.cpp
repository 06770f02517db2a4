#include "store/motion_spans.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// At the same time, an end comes before a start.
struct MotionEdge {
  UtcTime time;
  bool starts;

  auto operator<=>(const MotionEdge&) const = default;
};

/// The first and last of each kind in each part of the range, and the nearest on either side of it.
std::set<MotionEdge> motion_edges(Transaction& sql, const std::string& camera, TimeRange range,
                                  UtcTime::duration part) {
  std::set<MotionEdge> edges;
  for (const bool starts : {true, false}) {
    for (const Row& row :
         sql.run(R"(
        SELECT min(time_ms), max(time_ms) FROM events
        WHERE camera = $1 AND type = $2 AND time_ms >= $3 AND time_ms < $4 GROUP BY (time_ms - $3) / $5
        UNION ALL SELECT (SELECT max(time_ms) FROM events WHERE camera = $1 AND type = $2 AND time_ms < $3),
                         (SELECT min(time_ms) FROM events WHERE camera = $1 AND type = $2 AND time_ms >= $4))",
                 {camera, starts ? "motion.start" : "motion.end", range.from, range.to, part.count()})) {
      for (const Value& time : row) {
        if (!time.is_null()) edges.insert({time.time(), starts});
      }
    }
  }
  return edges;
}

bool reconnected_since(Transaction& sql, const std::string& camera, UtcTime time) {
  return !sql.run(R"(
      SELECT 1 FROM events WHERE camera = $1 AND type IN ('camera.online', 'camera.offline') AND time_ms > $2 LIMIT 1)",
                  {camera, time})
              .empty();
}

}  // namespace

Result<std::vector<TimeRange>> motion_spans(const Database& database, const std::string& camera, TimeRange range,
                                            UtcTime::duration resolution, UtcTime now) {
  return database.engine().run(Access::read, [&](Transaction& sql) {
    std::set<MotionEdge> edges = motion_edges(sql, camera, range, resolution);
    if (!edges.empty() && edges.rbegin()->starts && !reconnected_since(sql, camera, edges.rbegin()->time))
      edges.insert({now, false});

    std::vector<TimeRange> spans;
    MotionEdge previous{};
    for (const MotionEdge& edge : edges) {
      const UtcTime from = std::max(previous.starts && !edge.starts ? previous.time : edge.time, range.from);
      previous = edge;
      if (edge.time < range.from || from >= range.to) continue;
      if (spans.empty() || from - spans.back().to >= resolution) spans.push_back({from, from});
      spans.back().to = std::min(edge.time, range.to);
    }
    return spans;
  });
}

}  // namespace watchword::store

#include "archive/clips/excerpt.hpp"
#include "server/routes/history/star_routes.hpp"
#include "server/routes/routes.hpp"
#include "store/motion_spans.hpp"

namespace watchword::server {
namespace {

struct TimelineQuery {
  TimeRange range;
  int buckets = 720;
};

void read_timeline_query(Input& in, TimelineQuery& query) {
  in.range(Place::query, query.range, true);
  in.require(query.range.to - query.range.from <= std::chrono::days(32), "to", "may be at most 32 days after from");
  in.query("buckets", query.buckets, {.least = 1, .most = 2000});
}

struct Timeline {
  UtcTime::duration bucket{};
  std::vector<TimeRange> spans;
  std::vector<std::pair<TimeRange, std::string>> out_of_reach;
  std::vector<store::Activity> activity;
  std::vector<TimeRange> motion;
  std::vector<store::Star> stars;
};

void describe_span(JsonObject& out, const TimeRange& span) {
  out.add("start", span.from);
  out.add("end", span.to);
}

void describe_remote_span(JsonObject& out, const std::pair<TimeRange, std::string>& span) {
  describe_span(out, span.first);
  out.add("node", span.second);
}

void describe_activity(JsonObject& out, const store::Activity& activity) {
  out.add("time", activity.time);
  out.add("motion", activity.motion);
  out.add("objects", activity.objects);
  out.add("speech", activity.speech);
  out.add("watchwords", activity.watchwords);
}

void describe_timeline(JsonObject& out, const Timeline& timeline) {
  out.name("Timeline");
  out.add("bucket_ms", timeline.bucket.count());
  out.add("spans", timeline.spans, describe_span);
  out.add("out_of_reach", timeline.out_of_reach, describe_remote_span);
  out.add("activity", timeline.activity, describe_activity, "Empty buckets are left out");
  out.add("motion", timeline.motion, describe_span, "Spans less than a bucket apart are joined");
  out.add("stars", timeline.stars, describe_star);
}

Result<Timeline> find_timeline(const Records& records, const Call& call, const TimelineQuery& query) {
  const TimeRange range = query.range;
  Timeline timeline{(range.to - range.from + UtcTime::duration(query.buckets - 1)) / query.buckets};
  return archive::find_coverage(records.archive.catalog(), call.id(), range)
      .and_then([&](const archive::Coverage& coverage) {
        timeline.spans = coverage.spans;
        for (const auto& [node, spans] : coverage.out_of_reach) {
          for (const TimeRange& span : spans) timeline.out_of_reach.emplace_back(span, records.node_name(node));
        }
        return records.database.activity(call.id(), range, timeline.bucket);
      })
      .and_then([&](std::vector<store::Activity> activity) {
        timeline.activity = std::move(activity);
        return store::motion_spans(records.database, call.id(), range, timeline.bucket);
      })
      .and_then([&](std::vector<TimeRange> motion) {
        timeline.motion = std::move(motion);
        return records.database.stars(call.id(), range);
      })
      .transform([&](std::vector<store::Star> stars) {
        timeline.stars = std::move(stars);
        return timeline;
      });
}

}  // namespace

void add_timeline_route(Router& router, const Records& records) {
  router.add({"GET", "/api/v1/cameras/{id}/timeline", Right::camera_viewer, On::database, "getTimeline",
              "Footage, activity and stars in up to 32 days"},
             read_timeline_query, std::bind_front(find_timeline, records), describe_timeline);
}

}  // namespace watchword::server

// Finished tracks: the search for them, and where they went.
#include <sstream>

#include "base/number.hpp"
#include "events/describe.hpp"
#include "search/heat_map.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/routes.hpp"
#include "store/track_search.hpp"

namespace watchword::server {
namespace {

std::optional<Box> parse_track_area(std::string text) {
  if (std::ranges::count(text, ',') != 3) return std::nullopt;
  std::ranges::replace(text, ',', ' ');
  std::istringstream numbers(text);
  Box area;
  numbers >> area.left >> area.top >> area.width >> area.height;
  const bool fits = area.left >= 0 && area.top >= 0 && area.width > 0 && area.height > 0 &&
                    std::max(area.right(), area.bottom()) <= 1.001F;
  return numbers && numbers.eof() && fits ? std::optional(area) : std::nullopt;
}

void read_track_filters(Input& in, store::TrackQuery& query) {
  constexpr double longest_stay = 1e9;
  in.query("label", query.label);
  in.query("zone", query.zone);
  in.query("colour", query.colour,
           {.about = "For a person, of the top or the trousers", .choices = events::colour_names});
  in.query("size", query.size, {.about = "In the picture, at its largest", .choices = events::size_names});
  in.query("direction", query.direction,
           {.about = "In the picture, from its first place to its last", .choices = events::heading_names});
  in.query("min_stay", query.min_stay, {.about = "In seconds", .least = 0, .most = longest_stay});
  in.query("max_stay", query.max_stay, {.about = "In seconds", .least = 0, .most = longest_stay});
  std::string area;
  in.query("area", area, {"LEFT,TOP,WIDTH,HEIGHT of a box that its foot entered, in fractions of the picture"});
  query.area = parse_track_area(area);
  in.require(area.empty() || query.area, "area", "must be LEFT,TOP,WIDTH,HEIGHT, in fractions of the picture");
  in.query("q", query.text, {"Words that were said while it was in view; quotes make a phrase"});
  in.query("from", query.from, {"It ends at or after this"});
  in.query("to", query.to, {"It ends before this"});
}

void read_track_query(Input& in, store::TrackQuery& query) {
  in.query("camera", query.camera);
  read_track_filters(in, query);
  in.query("similar_to", query.similar_to,
           {"A track's id. Gives one page of those that look most like it, best first"});
  in.limit(query.limit);
  in.query("cursor", query.cursor);
  query.among = in.caller().rights.cameras;
}

template <class Enum>
std::vector<std::string_view> trait_names(const std::vector<Enum>& values, std::span<const std::string_view> names) {
  std::vector<std::string_view> named;
  named.reserve(values.size());
  for (const Enum value : values) named.push_back(names[std::to_underlying(value)]);
  return named;
}

void describe_found_track(JsonObject& out, const store::FoundTrack& track) {
  static const events::TrackSummary none;
  const events::TrackSummary& summary = track.end.summary ? *track.end.summary : none;
  events::describe_track(out, track.end);
  out.add_or_null(track.visit != 0, "visit", track.visit, "The first that it took part in");
  out.add("colours", trait_names(track.colours, events::colour_names),
          "Empty under infrared, and until it is described");
  out.add("size", choice(size_of(summary), events::size_names));
  out.add("directions", trait_names(headings_of(summary), events::heading_names));
  out.add_if(track.similarity.has_value(), "similarity", rounded(track.similarity.value_or(0), 4),
             "With `similar_to`: from 0 to 1. It is no probability");
}

void describe_track_page(JsonObject& out, const store::TrackPage& page) {
  out.add("tracks", page.tracks, describe_found_track);
  out.add("next", text_or_null(page.next), "The next page's cursor. A search may give a short or empty page with one");
  out.add_if(page.original.has_value(), "original", page.original.value_or(store::FoundTrack()), describe_found_track,
             "The track that `similar_to` names");
  out.add("describing", page.describing, "Some tracks were not searched, since they are not described yet");
}

void describe_heat_map(JsonObject& out, const store::TrackTrails& found) {
  const auto map = search::HeatMap::of(found.trails);
  std::vector<std::vector<std::array<double, 2>>> paths;
  for (const std::vector<Point>& points : map.paths) {
    auto& path = paths.emplace_back();
    for (const Point point : points) path.push_back({rounded(point.x, 3), rounded(point.y, 3)});
  }
  out.name("HeatMap");
  out.add("tracks", found.trails.size(), "How many were counted: the newest 10,000 at most");
  out.add("since", found.since, "Null unless older tracks were left out");
  out.add("columns", search::HeatMap::columns);
  out.add("rows", search::HeatMap::rows);
  out.add("cells", map.cells, "Row by row, how many tracks' feet passed through each");
  out.add("paths", paths, "The feet of 200 tracks at most, each as a list of [x, y]");
}

}  // namespace

void add_track_routes(Router& router, const Records& records, search::Describer& /*describer*/) {
  const store::TrackSearch tracks(records.database);
  router.add(
      {"GET", "/api/v1/tracks", Right::login, On::database, "listTracks",
       "Finished tracks by their ends, newest first"},
      read_track_query, [tracks](const Call&, const store::TrackQuery& query) { return tracks.find(query); },
      describe_track_page);
  router.add(
      {"GET", "/api/v1/cameras/{id}/heatmap", Right::camera_viewer, On::database, "getHeatMap",
       "Where a camera's finished tracks went"},
      read_track_filters,
      [tracks](const Call& call, store::TrackQuery query) {
        return recorded_camera(call).and_then([&](const std::string& camera) {
          query.camera = camera;
          return tracks.trails(query);
        });
      },
      describe_heat_map);
}

}  // namespace watchword::server

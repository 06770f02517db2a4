// "Who took this?": when a spot in a camera's picture changed for good.
#include "archive/changes/picture_reader.hpp"
#include "base/number.hpp"
#include "base/url.hpp"
#include "media/convert.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/picture_width.hpp"
#include "server/routes/review/decoding_jobs.hpp"
#include "server/routes/review/spot_changes.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

std::optional<Box> parse_spot(std::string_view text) {
  std::vector<float> numbers;
  for (const auto part : std::views::split(text, ',')) {
    const char* const end = std::to_address(part.end());
    const auto parsed = std::from_chars(std::to_address(part.begin()), end, numbers.emplace_back());
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  }
  if (numbers.size() != 4) return std::nullopt;
  const Box box{numbers[0], numbers[1], numbers[2], numbers[3]};
  constexpr float rounded_one = 1.001F;
  const bool fits = box.left >= 0 && box.top >= 0 && box.width > 0 && box.height > 0 && box.right() < rounded_one &&
                    box.bottom() < rounded_one;
  return fits ? std::optional(box) : std::nullopt;
}

struct ChangeRequest {
  SpotQuery query;
  bool stream = false;
};

void read_change_request(Input& in, ChangeRequest& request) {
  SpotQuery& query = request.query;
  std::string text;
  in.query("box", text, {.about = "LEFT,TOP,WIDTH,HEIGHT, as fractions of the picture", .required = true});
  const std::optional<Box> box = parse_spot(text);
  in.require(box.has_value(), "box", "must be LEFT,TOP,WIDTH,HEIGHT within the picture, such as 0.4,0.6,0.1,0.2");
  query.box = box.value_or(Box());
  in.range(Place::query, query.range, true);
  in.require(query.range.to - query.range.from <= std::chrono::days(32), "to", "may be at most 32 days after from");
  in.query("at", query.at, {"The time of the picture that the box was drawn on, in case the rotation has changed"});
  in.query("hold", query.hold_seconds, {.about = "The seconds that a change must last", .least = 2, .most = 3600});
  in.query("stream", request.stream, {"Answer with server-sent events, which tell the progress"});
}

struct SpotPicture {
  std::string camera;
  UtcTime time;
};

void describe_spot_picture(JsonObject& out, const SpotPicture& picture) {
  out.add("time", picture.time);
  out.add("picture", formatted("/api/v1/cameras/{}/changes/picture.jpg?time={}", percent_encode(picture.camera),
                               format_rfc3339(picture.time)));
}

void describe_spot_change(JsonObject& out, const SpotChange& found) {
  static constexpr std::array<std::string_view, 4> doubts{"none", "brief", "light", "view"};
  const archive::Change& change = found.change;
  out.name("Change");
  out.add("time", change.time, "The likeliest moment. Across a gap, the same as after");
  out.add("before", SpotPicture{found.camera, change.before}, describe_spot_picture, "The last sight of it as it was");
  out.add("after", SpotPicture{found.camera, change.after}, describe_spot_picture, "The first as it became");
  out.add("box", change.box, "Where the spot lies in the picture after");
  out.add("in_gap", change.in_gap, "Footage is missing between the two");
  out.add("doubt", choice(change.doubt, doubts),
          "brief: the footage begins or ends too near to tell that it lasted; light, view: the whole picture changed");
  out.add("visits", found.visits, "The ids of those that passed through the spot, or else of all at that time");
}

void describe_spot_changes(JsonObject& out, const SpotChanges& found) {
  const auto seconds = [](UtcTime::duration stay) { return std::chrono::ceil<std::chrono::seconds>(stay).count(); };
  out.name("Changes");
  out.add("changes", found.changes, describe_spot_change, "Oldest first");
  out.add("shortest_stay", found.search.shortest_stay.transform(seconds),
          "In seconds of footage: what came and went sooner may be missed. Null if the spot was never seen clearly");
  out.add("searched_until", found.search.searched_until, "Earlier than to if a limit was reached");
  out.add("out_of_reach", found.out_of_reach, "Some footage was left out, as its node does not answer");
  out.add("pictures", found.search.pictures, "How many were compared");
}

void describe_search_progress(JsonObject& out, const double& done) { out.add("progress", done, "From 0 to 1"); }
void describe_failed_search(JsonObject& out, const Error& error) { out.add("error", error, describe_error); }

Replies change_replies() {
  const auto events = messages("ChangesEvent", describe_search_progress, describe_spot_changes, describe_failed_search);
  // The body holds many of them, so it has no schema of its own.
  const auto name_events = [each = events.contents.front().schema](Json& schemas) {
    each(schemas);
    return Json();
  };
  return {{json_content(describe_spot_changes), {"text/event-stream", name_events}}};
}

struct SpotPictureQuery {
  UtcTime time;
  int width = widest_picture;
};

void read_spot_picture_query(Input& in, SpotPictureQuery& query) {
  read_width(in, query.width);
  in.query("time", query.time, {.required = true});
}

class ChangeServer {
 public:
  ChangeServer(const Records& records, const std::shared_ptr<sched::Ledger>& ledger)
      : records_(records),
        searches_("change-searches", 2, 4, "searches for changes", ledger),
        pictures_("change-pictures", 1, 64, "pictures", ledger) {}

  void search(const Call& call, ChangeRequest request) {
    const auto camera = recorded_camera(call);
    if (!camera) return call.exchange->respond(error_reply(camera.error()));
    request.query.camera = *camera;
    searches_.post(call.exchange, [this, exchange = call.exchange, request](const std::stop_token& stop) {
      return answer(*exchange, request, stop);
    });
  }

  void send_picture(const Call& call, const SpotPictureQuery& query) {
    const auto camera = recorded_camera(call);
    if (!camera) return call.exchange->respond(error_reply(camera.error()));
    pictures_.post_picture(call.exchange, [this, id = *camera, query](const std::stop_token& stop) {
      const auto still =
          archive::find_still(records_.archive.catalog(), id, query.time, archive::Precision::picture, stop);
      return still.transform([&](const archive::Still& found) {
        constexpr int quality = 80;
        const TimeRange shown{std::min(found.time, query.time),
                              std::max(found.time, query.time) + UtcTime::duration(1)};
        const media::Frame frame = vision::paint_out(found.frame, records_.fleet.masks(id, shown));
        const media::Size size = media::fit_within(frame.size(), {query.width, widest_picture});
        return media::encode_jpeg(media::to_image(frame, frame.bounds(), size), quality);
      });
    });
  }

 private:
  bool answer(Exchange& exchange, const ChangeRequest& request, const std::stop_token& stop) const {
    std::shared_ptr<SendQueue> events;
    const auto send = [&](const Json& event, const std::string& topic) {
      // The header keeps nginx from holding the events back.
      if (!events) events = exchange.stream({200, "text/event-stream", "", {{"X-Accel-Buffering", "no"}}});
      events->send(std::make_shared<const std::string>("data: " + json_text(event) + "\n\n"), topic);
    };
    double told = -1;
    const auto tell = [&](double done) {
      if (request.stream && std::exchange(told, rounded(done, 2)) != rounded(done, 2))
        send(to_json(told, describe_search_progress), "progress");
    };
    const Result<SpotChanges> found = find_spot_changes(records_, request.query, tell, stop);
    if (events) {
      send(found ? to_json(*found, describe_spot_changes) : to_json(found.error(), describe_failed_search), {});
      events->close();
    } else {
      exchange.respond(found ? json_reply(to_json(*found, describe_spot_changes)) : error_reply(found.error()));
    }
    return found || found.error().fault == Fault::not_found;
  }

  const Records records_;
  DecodingJobs searches_;
  DecodingJobs pictures_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): as the other groups of routes take it.
void add_change_routes(Router& router, const Records& records, std::shared_ptr<sched::Ledger> ledger) {
  const auto server = std::make_shared<ChangeServer>(records, ledger);
  router.add({"GET", "/api/v1/cameras/{id}/changes", Right::camera_viewer, On::network, "findChanges",
              "When a spot in the picture changed for good, and who was there; 404 without footage"},
             read_change_request, std::bind_front(&ChangeServer::search, server), change_replies());
  router.add({"GET", "/api/v1/cameras/{id}/changes/picture.jpg", Right::camera_viewer, On::network, "getChangePicture",
              "The very picture that was recorded at a time, keyframe or not"},
             read_spot_picture_query, std::bind_front(&ChangeServer::send_picture, server), bytes_of("image/jpeg"));
}

}  // namespace watchword::server

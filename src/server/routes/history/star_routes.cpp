#include "server/routes/history/star_routes.hpp"

#include "config/field.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_star_query(Input& in, store::Star& query) {
  in.query("camera", query.camera);
  in.range(Place::query, query.range = store::all_time, false);
}

void read_star(Input& in, store::Star& star) {
  constexpr std::size_t longest_note = 1000;
  in.allow_other_keys();
  in.body("camera", star.camera, {.required = true});
  const auto fault = config::id_fault(star.camera);
  in.require(!fault, "camera", fault.value_or(""));
  in.body("note", star.note, {.nullable = true});
  in.require(star.note.size() <= longest_note, "note", formatted("may have {} bytes at most", longest_note));
  in.require(!star.note.contains('\0'), "note", "may not hold a NUL character");
  in.range(Place::body, star.range, true);
}

void read_star_id(Input& in, std::int64_t& id) { in.read(Place::path, "id", id); }

void describe_stars(JsonObject& out, const std::vector<store::Star>& stars) {
  out.add("stars", stars, describe_star, "Oldest first");
}

Result<std::vector<store::Star>> list_stars(const Records& records, const Call& call, const store::Star& query) {
  return records.database.stars(query.camera, query.range).transform([&](std::vector<store::Star> stars) {
    std::erase_if(stars, [&](const store::Star& star) { return !call.rights().sees(star.camera); });
    return stars;
  });
}

/// A range that is still to come may get footage, and one that has a star may get a new note.
Result<> check_worth_starring(const Records& records, const store::Star& star) {
  if (star.range.to > utc_now()) return {};
  records.archive.flush(star.camera, star.range);
  const auto footage = records.archive.catalog().find({.camera = star.camera, .range = star.range, .limit = 1});
  if (!footage) return std::unexpected(footage.error());
  if (!footage->empty()) return {};
  const auto stars = records.database.stars(star.camera, star.range);
  if (stars && std::ranges::contains(*stars, star.range, &store::Star::range)) return {};
  // Events and words are kept by a star too.
  return records.database.find_events({.camera = star.camera, .from = star.range.from, .to = star.range.to, .limit = 1})
      .and_then([&](const store::EventPage& page) -> Result<> {
        if (!page.events.empty()) return {};
        return fail(Fault::conflict,
                    "nothing was recorded in this range, so a star would keep nothing; choose one with footage");
      });
}

Result<store::Star> add_star(const Records& records, const Call& call, const store::Star& star) {
  if (!call.rights().sees(star.camera)) return not_your_camera();
  // A slip in the name would leave the footage unprotected.
  const auto footage = records.archive.catalog().find({.camera = star.camera, .limit = 1});
  const auto running = records.fleet.snapshot()->find(star.camera);
  if (!running && footage && footage->empty()) return std::unexpected(running.error());
  return check_worth_starring(records, star).and_then([&] { return records.archive.storage().add_star(star); });
}

Result<> remove_star(const Records& records, const Call& call, std::int64_t id) {
  if (call.rights().cameras) {
    const auto stars = records.database.stars("");
    if (!stars) return std::unexpected(stars.error());
    const auto star = std::ranges::find(*stars, id, &store::Star::id);
    if (star != stars->end() && !call.rights().sees(star->camera)) return not_your_camera();
  }
  return records.archive.storage().remove_star(id);
}

}  // namespace

void describe_star(JsonObject& out, const store::Star& star) {
  out.name("Star");
  out.add("id", star.id);
  out.add("camera", star.camera);
  out.add("from", star.range.from);
  out.add("to", star.range.to);
  out.add("note", star.note);
}

void add_star_routes(Router& router, const Records& records) {
  router.add({"GET", "/api/v1/stars", Right::login, On::database, "listStars", "Ranges that are never pruned"},
             read_star_query, std::bind_front(list_stars, records), describe_stars);
  router.add(
      {"POST", "/api/v1/stars", Right::admin, On::database, "addStar", "Star a range, or change its note", {201}},
      read_star, std::bind_front(add_star, records), describe_star);
  router.add({"DELETE", "/api/v1/stars/{id}", Right::admin, On::database, "removeStar", "Remove a star"}, read_star_id,
             std::bind_front(remove_star, records), no_content);
}

}  // namespace watchword::server

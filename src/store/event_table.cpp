#include "store/event_table.hpp"

#include <nlohmann/json.hpp>

#include "base/json_object.hpp"
#include "store/database.hpp"
#include "store/search.hpp"
#include "store/track_index.hpp"
#include "store/track_table.hpp"

namespace watchword::store {
namespace {

constexpr std::string_view sighting_type = "sighting";
// The bits of `circumstance`.
constexpr int cut_short_bit = 1;
constexpr int still_bit = 2;

Value or_null(std::string text) { return text.empty() ? Value() : Value(std::move(text)); }

std::string words_text(const std::vector<events::SpokenWord>& words) {
  if (words.empty()) return {};
  auto list = nlohmann::json::array();
  for (const events::SpokenWord& word : words) list.push_back({word.text, word.start.count(), word.end.count()});
  return json_text(list);
}

std::vector<events::SpokenWord> words_in(const std::string& text) {
  using std::chrono::milliseconds;
  std::vector<events::SpokenWord> words;
  if (text.empty()) return words;
  for (const auto& word : nlohmann::json::parse(text)) {
    words.push_back({word.at(0), milliseconds(word.at(1).get<int>()), milliseconds(word.at(2).get<int>())});
  }
  return words;
}

}  // namespace

Entry event_in(const Row& row) {
  const auto real = [&](std::size_t column) { return static_cast<float>(row[column].real()); };
  const auto type = events::parse_type(row[3].text());
  Entry event({.id = row[0].integer(),
               .camera = row[2].text(),
               .type = type.value_or(events::Type()),
               .time = row[1].time(),
               .zone = row[11].text(),
               .line = row[12].text(),
               .direction = row[13].text(),
               .heading = row[19].text(),
               .text = row[14].text(),
               .has_thumbnail = !row[17].is_null(),
               .words = words_in(row[15].text()),
               .speaker = row[21].text()},
              row[16].integer(), row[18].integer());
  event.is_sighting = row[3].text() == sighting_type;
  if (!type && !event.is_sighting)
    throw Refused(fail(Fault::internal, "event {} has a type that this version does not know", event.id).error());
  if (!row[4].is_null())
    event.track = {row[4].integer(), row[5].text(), real(6), {real(7), real(8), real(9), real(10)}};
  event.cut_short = (row[20].integer() & cut_short_bit) != 0;
  if (event.track) event.track->still = (row[20].integer() & still_bit) != 0;
  return event;
}

std::int64_t insert_event(Transaction& sql, const Entry& event) {
  const std::string type(event.is_sighting ? sighting_type : name_of(event.type));
  const std::string folded = event.text.empty() ? "" : folded_text(event.text);
  Row values{event.time,
             event.camera,
             type,
             or_null(event.zone),
             or_null(event.line),
             or_null(event.direction),
             or_null(event.text),
             or_null(words_text(event.words)),
             or_null(folded),
             event.uid == 0 ? Value() : event.uid};
  if (const auto& track = event.track) {
    values.insert(values.end(), {track->id, track->label, track->score, track->box.left, track->box.top,
                                 track->box.width, track->box.height});
  }
  values.resize(17);
  values.push_back(event.epoch == 0 ? Value() : event.epoch);
  values.push_back(or_null(event.heading));
  const int circumstance = (event.cut_short ? cut_short_bit : 0) | (event.track && event.track->still ? still_bit : 0);
  values.push_back(circumstance == 0 ? Value() : circumstance);
  values.push_back(or_null(event.speaker));
  const Value id = sql.value(R"(
      INSERT INTO events (time_ms, camera, type, zone, line, direction, text, words, folded, uid,
                          track, label, score, box_left, box_top, box_width, box_height, epoch, heading, circumstance,
                          speaker)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
      ON CONFLICT (uid) DO NOTHING RETURNING id)",
                             values);
  if (id.is_null()) return sql.value("SELECT id FROM events WHERE uid = $1", {event.uid}).integer();

  if (!event.thumbnail.empty())
    sql.run("INSERT INTO thumbnails (event, jpeg) VALUES ($1, $2)", {id, Blob{event.thumbnail}});
  if (event.summary) insert_summary(sql, id.integer(), *event.summary);
  if (event.type == events::Type::object_end && event.track && !event.is_sighting) {
    sql.run("INSERT INTO undescribed_tracks (event, camera, due_ms) VALUES ($1, $2, $3)",
            {id, event.camera, event.crops ? utc_now() + TrackIndex::crop_patience : UtcTime()});
  }
  Statement terms{.parameters = {event.time, id}};
  for (const std::string& term : terms_of(event.camera, folded))
    terms.sql += formatted(",({}, $1, $2)", terms.bind(term));
  if (!terms.sql.empty())
    sql.run("INSERT INTO terms (term, time_ms, event) VALUES " + terms.sql.substr(1), terms.parameters);
  return id.integer();
}

std::size_t delete_events(Transaction& sql, const Statement& selection) {
  const Rows removed =
      sql.run(formatted("DELETE FROM events WHERE id IN ({}) RETURNING time_ms, id, camera, folded", selection.sql),
              selection.parameters);
  for (const Row& row : removed) {
    Statement terms{.parameters = {row[0], row[1]}};
    for (const std::string& term : terms_of(row[2].text(), row[3].text())) terms.sql += "," + terms.bind(term);
    if (terms.sql.empty()) continue;
    sql.run(formatted("DELETE FROM terms WHERE time_ms = $1 AND event = $2 AND term IN ({})", terms.sql.substr(1)),
            terms.parameters);
  }
  return removed.size();
}

Result<events::Event> Database::event(std::int64_t id) const {
  const auto select = [&](Transaction& sql) {
    return sql.run(formatted("SELECT {} FROM events e WHERE id = $1", event_columns), {id});
  };
  return engine().run(Access::read, select).and_then([&](const Rows& rows) -> Result<events::Event> {
    if (rows.empty()) return fail(Fault::not_found, "there is no event {}", id);
    return event_in(rows[0]);
  });
}

Result<std::string> Database::thumbnail(std::int64_t event_id) const {
  const auto select = [&](Transaction& sql) {
    return sql.value("SELECT jpeg FROM thumbnails WHERE event = $1", {event_id});
  };
  return engine().run(Access::read, select).and_then([&](const Value& jpeg) -> Result<std::string> {
    if (jpeg.is_null()) return fail(Fault::not_found, "there is no thumbnail for event {}", event_id);
    return jpeg.bytes();
  });
}

}  // namespace watchword::store

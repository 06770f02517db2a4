#include "store/migrations.hpp"

#include <array>

namespace watchword::store {
namespace {

constexpr std::array sqlite_steps{
    // Every index ends in the row's id, so each gives its events in paging order.
    R"(
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time_ms INTEGER NOT NULL,
  camera TEXT NOT NULL,
  type TEXT NOT NULL,
  track INTEGER, label TEXT, score REAL,
  box_left REAL, box_top REAL, box_width REAL, box_height REAL,
  zone TEXT, line TEXT, direction TEXT, text TEXT
) STRICT;
CREATE INDEX events_by_time ON events (time_ms);
CREATE INDEX events_by_camera ON events (camera, time_ms);
CREATE INDEX events_by_type ON events (type, time_ms);
CREATE INDEX events_by_label ON events (label, time_ms) WHERE label IS NOT NULL;
CREATE INDEX events_by_zone ON events (zone, time_ms) WHERE zone IS NOT NULL;
CREATE INDEX events_with_text ON events (time_ms) WHERE text IS NOT NULL;
CREATE TABLE thumbnails (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  jpeg BLOB NOT NULL
) STRICT;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
)",
    R"(
ALTER TABLE events ADD uid INTEGER;
ALTER TABLE events ADD words TEXT;
ALTER TABLE events ADD folded TEXT;
CREATE UNIQUE INDEX events_by_uid ON events (uid);
CREATE INDEX events_by_camera_and_type ON events (camera, type, time_ms);
CREATE TABLE terms (
  term TEXT NOT NULL, time_ms INTEGER NOT NULL, event INTEGER NOT NULL,
  PRIMARY KEY (term, time_ms, event)
) STRICT, WITHOUT ROWID;
CREATE INDEX thumbnail_sizes ON thumbnails (event, length(jpeg));
CREATE TABLE recordings (
  camera TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, bytes INTEGER NOT NULL,
  PRIMARY KEY (camera, start_ms)
) STRICT, WITHOUT ROWID;
CREATE INDEX recordings_by_time ON recordings (start_ms, camera);
CREATE TABLE recording_totals (camera TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT;
CREATE TABLE stars (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  camera TEXT NOT NULL, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, note TEXT NOT NULL
) STRICT;
CREATE INDEX stars_by_camera ON stars (camera, to_ms);
)",
    R"(
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  message TEXT NOT NULL UNIQUE, webhook TEXT NOT NULL, rule TEXT, event INTEGER, created_ms INTEGER NOT NULL,
  state TEXT NOT NULL, attempts INTEGER NOT NULL, next_ms INTEGER, attempted_ms INTEGER, error TEXT, payload TEXT
) STRICT;
CREATE INDEX outbox_by_due_time ON outbox (webhook, next_ms, id) WHERE state = 'pending';
CREATE INDEX outbox_by_attempt ON outbox (webhook, attempted_ms) WHERE attempted_ms IS NOT NULL;
)",
    R"(
ALTER TABLE events ADD epoch INTEGER;
ALTER TABLE recordings ADD node TEXT NOT NULL DEFAULT '';
ALTER TABLE recording_totals RENAME TO old_totals;
CREATE TABLE recording_totals (
  camera TEXT NOT NULL, bytes INTEGER NOT NULL, node TEXT NOT NULL DEFAULT '', PRIMARY KEY (node, camera)
) STRICT;
INSERT INTO recording_totals (camera, bytes) SELECT camera, bytes FROM old_totals;
DROP TABLE old_totals;
CREATE TABLE batches (
  id TEXT PRIMARY KEY, owner TEXT NOT NULL, request TEXT NOT NULL, created_ms INTEGER NOT NULL,
  state TEXT NOT NULL, due_ms INTEGER NOT NULL, epoch INTEGER NOT NULL, attempts INTEGER NOT NULL,
  sound TEXT NOT NULL, bytes INTEGER NOT NULL, node TEXT, outcome TEXT
) STRICT;
CREATE INDEX batches_in_hand ON batches (created_ms, id) WHERE outcome IS NULL;
CREATE INDEX batches_finished ON batches (due_ms) WHERE outcome IS NOT NULL;
CREATE TABLE batch_pieces (
  sound TEXT NOT NULL, place INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (sound, place)
) STRICT;
)",
    R"(
ALTER TABLE events ADD heading TEXT;
ALTER TABLE outbox ADD claimant TEXT;
CREATE TABLE open_spans (
  camera TEXT NOT NULL, track INTEGER NOT NULL, zone TEXT NOT NULL, node TEXT NOT NULL, uid INTEGER NOT NULL,
  seen_ms INTEGER NOT NULL, label TEXT, score REAL, box_left REAL, box_top REAL, box_width REAL, box_height REAL,
  pictured INTEGER, ended INTEGER, PRIMARY KEY (camera, track, zone, node)
) STRICT, WITHOUT ROWID;
CREATE TABLE cooldowns (
  rule TEXT NOT NULL, camera TEXT NOT NULL, subject TEXT NOT NULL, fired_ms INTEGER NOT NULL,
  PRIMARY KEY (rule, camera, subject, fired_ms)
) STRICT, WITHOUT ROWID;
CREATE TABLE broker_alerts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  node TEXT NOT NULL, camera TEXT NOT NULL, event INTEGER NOT NULL, created_ms INTEGER NOT NULL, payload TEXT NOT NULL
) STRICT;
CREATE TABLE webhook_faults (webhook TEXT PRIMARY KEY, error TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE counters (name TEXT PRIMARY KEY, unused INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO counters SELECT 'track', coalesce(max(track), 0) + 1 FROM events;
INSERT INTO webhook_faults SELECT webhook, min(error) FROM outbox o WHERE error IS NOT NULL AND attempted_ms = (
  SELECT max(attempted_ms) FROM outbox WHERE webhook = o.webhook AND attempted_ms IS NOT NULL) GROUP BY webhook;
)",
    R"(
CREATE INDEX events_by_track ON events (track, time_ms) WHERE track IS NOT NULL;
CREATE TABLE tracks (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  start_ms INTEGER NOT NULL, path TEXT NOT NULL, zones TEXT NOT NULL, lines TEXT NOT NULL
) STRICT;
)",
    R"(
ALTER TABLE events ADD circumstance INTEGER;
ALTER TABLE events ADD speaker TEXT;
ALTER TABLE batches ADD progress INTEGER;
CREATE TABLE speech_usage (
  token TEXT NOT NULL, month INTEGER NOT NULL, sound_ms INTEGER NOT NULL, PRIMARY KEY (token, month)
) STRICT, WITHOUT ROWID;
CREATE TABLE visits (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  camera TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, closes_ms INTEGER,
  raised_ms INTEGER NOT NULL, revision INTEGER NOT NULL, details TEXT NOT NULL
) STRICT;
CREATE INDEX visits_by_time ON visits (start_ms);
CREATE INDEX visits_by_camera ON visits (camera, start_ms);
CREATE INDEX visits_by_raising ON visits (raised_ms, start_ms);
CREATE INDEX visits_that_last ON visits (closes_ms) WHERE closes_ms IS NOT NULL;
CREATE TABLE visit_terms (
  term TEXT NOT NULL, camera TEXT NOT NULL, start_ms INTEGER NOT NULL, visit INTEGER NOT NULL,
  PRIMARY KEY (term, camera, start_ms, visit)
) STRICT, WITHOUT ROWID;
CREATE INDEX visit_terms_by_time ON visit_terms (term, start_ms, visit);
CREATE TABLE visit_pictures (
  visit INTEGER PRIMARY KEY REFERENCES visits (id) ON DELETE CASCADE, jpeg BLOB NOT NULL
) STRICT;
CREATE INDEX visit_picture_sizes ON visit_pictures (visit, length(jpeg));
CREATE TABLE visit_views (
  visit INTEGER NOT NULL REFERENCES visits (id) ON DELETE CASCADE, account TEXT NOT NULL, seen_ms INTEGER NOT NULL,
  PRIMARY KEY (visit, account)
) STRICT, WITHOUT ROWID;
CREATE TABLE visit_marks (account TEXT PRIMARY KEY, seen_ms INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE shares (
  id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, camera TEXT NOT NULL, from_ms INTEGER NOT NULL,
  to_ms INTEGER NOT NULL, created_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, note TEXT NOT NULL,
  maker TEXT NOT NULL, account TEXT NOT NULL
) STRICT;
CREATE INDEX shares_by_camera ON shares (camera, to_ms);
CREATE TABLE deletions (
  camera TEXT NOT NULL, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, node TEXT NOT NULL, again_ms INTEGER,
  PRIMARY KEY (camera, from_ms, to_ms, node)
) STRICT, WITHOUT ROWID;
ALTER TABLE outbox ADD thread TEXT;
CREATE INDEX outbox_by_thread ON outbox (webhook, thread, id) WHERE state = 'pending';
CREATE TABLE visit_messages (
  visit INTEGER NOT NULL REFERENCES visits (id) ON DELETE CASCADE, receiver TEXT NOT NULL, state TEXT NOT NULL,
  remote TEXT, PRIMARY KEY (visit, receiver)
) STRICT, WITHOUT ROWID;
CREATE TABLE health_alerts (
  problem TEXT PRIMARY KEY, details TEXT NOT NULL, seen_ms INTEGER NOT NULL, lasts INTEGER NOT NULL,
  relapses INTEGER NOT NULL, node TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE track_traits (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  camera TEXT NOT NULL, end_ms INTEGER NOT NULL, label TEXT, stay_ms INTEGER NOT NULL,
  marks INTEGER NOT NULL, cells INTEGER NOT NULL, zones TEXT NOT NULL,
  upper_l INTEGER, upper_a INTEGER, upper_b INTEGER, lower_l INTEGER, lower_a INTEGER, lower_b INTEGER,
  colours BLOB NOT NULL, trail BLOB NOT NULL, look BLOB NOT NULL
) STRICT;
CREATE INDEX track_traits_by_time ON track_traits (
  end_ms, event, marks, label, stay_ms, cells, zones, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b);
CREATE INDEX track_traits_by_camera ON track_traits (
  camera, end_ms, event, marks, label, stay_ms, cells, zones, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b);
CREATE TABLE undescribed_tracks (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE, camera TEXT NOT NULL, due_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX undescribed_tracks_by_camera ON undescribed_tracks (camera);
INSERT INTO undescribed_tracks SELECT id, camera, 0 FROM events WHERE type = 'object.end' AND track IS NOT NULL;
)",
};

// PostgreSQL has no version 1. Text is compared by its bytes, as in SQLite.
constexpr std::array postgres_steps{
    "CREATE TABLE watchword_schema (version integer NOT NULL); INSERT INTO watchword_schema VALUES (0)",
    R"(
CREATE TABLE events (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  time_ms bigint NOT NULL,
  camera text COLLATE "C" NOT NULL,
  type text COLLATE "C" NOT NULL,
  track bigint, label text COLLATE "C", score float8,
  box_left float8, box_top float8, box_width float8, box_height float8,
  zone text COLLATE "C", line text COLLATE "C", direction text COLLATE "C", text text,
  uid bigint UNIQUE, words text, folded text COLLATE "C"
);
CREATE INDEX events_by_time ON events (time_ms, id);
CREATE INDEX events_by_camera ON events (camera, time_ms, id);
CREATE INDEX events_by_type ON events (type, time_ms, id);
CREATE INDEX events_by_camera_and_type ON events (camera, type, time_ms, id);
CREATE INDEX events_by_label ON events (label, time_ms, id) WHERE label IS NOT NULL;
CREATE INDEX events_by_zone ON events (zone, time_ms, id) WHERE zone IS NOT NULL;
CREATE INDEX events_with_text ON events (time_ms) WHERE text IS NOT NULL;
CREATE TABLE terms (
  term text COLLATE "C" NOT NULL, time_ms bigint NOT NULL, event bigint NOT NULL,
  PRIMARY KEY (term, time_ms, event)
);
CREATE TABLE thumbnails (event bigint PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE, jpeg bytea NOT NULL);
CREATE TABLE settings (key text PRIMARY KEY, value text NOT NULL);
CREATE TABLE recordings (
  camera text COLLATE "C" NOT NULL, start_ms bigint NOT NULL, end_ms bigint NOT NULL, bytes bigint NOT NULL,
  PRIMARY KEY (camera, start_ms)
);
CREATE INDEX recordings_by_time ON recordings (start_ms, camera);
CREATE TABLE recording_totals (camera text COLLATE "C" PRIMARY KEY, bytes bigint NOT NULL);
CREATE TABLE stars (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  camera text COLLATE "C" NOT NULL, from_ms bigint NOT NULL, to_ms bigint NOT NULL, note text NOT NULL
);
CREATE INDEX stars_by_camera ON stars (camera, to_ms);
)",
    R"(
CREATE TABLE outbox (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  message text COLLATE "C" NOT NULL UNIQUE, webhook text COLLATE "C" NOT NULL, rule text, event bigint,
  created_ms bigint NOT NULL,
  state text NOT NULL, attempts bigint NOT NULL, next_ms bigint, attempted_ms bigint, error text, payload text
);
CREATE INDEX outbox_by_due_time ON outbox (webhook, next_ms, id) WHERE state = 'pending';
CREATE INDEX outbox_by_attempt ON outbox (webhook, attempted_ms) WHERE attempted_ms IS NOT NULL;
)",
    R"(
ALTER TABLE events ADD epoch bigint;
ALTER TABLE recordings ADD node text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX recordings_by_node ON recordings (node, start_ms, camera);
ALTER TABLE recording_totals ADD node text COLLATE "C" NOT NULL DEFAULT '',
  DROP CONSTRAINT recording_totals_pkey, ADD PRIMARY KEY (node, camera);
CREATE TABLE batches (
  id text COLLATE "C" PRIMARY KEY, owner text NOT NULL, request text NOT NULL, created_ms bigint NOT NULL,
  state text NOT NULL, due_ms bigint NOT NULL, epoch bigint NOT NULL, attempts bigint NOT NULL,
  sound text COLLATE "C" NOT NULL, bytes bigint NOT NULL, node text, outcome text
);
CREATE INDEX batches_in_hand ON batches (created_ms, id) WHERE outcome IS NULL;
CREATE INDEX batches_finished ON batches (due_ms) WHERE outcome IS NOT NULL;
CREATE TABLE batch_pieces (
  sound text COLLATE "C" NOT NULL, place bigint NOT NULL, bytes bytea NOT NULL, PRIMARY KEY (sound, place)
);
CREATE TABLE nodes (
  id text COLLATE "C" PRIMARY KEY, run text NOT NULL, state text NOT NULL,
  started_ms bigint NOT NULL, steady_ms bigint NOT NULL, seen_ms bigint NOT NULL, report text NOT NULL
);
CREATE TABLE leases (
  camera text COLLATE "C" NOT NULL, epoch bigint NOT NULL, node text COLLATE "C" NOT NULL, since_ms bigint NOT NULL,
  state text NOT NULL, cost float8, manual bigint, PRIMARY KEY (camera, epoch)
);
CREATE INDEX leases_in_force ON leases (camera) WHERE state <> 'past';
)",
    R"(
ALTER TABLE events ADD heading text COLLATE "C";
ALTER TABLE outbox ADD claimant text;
CREATE TABLE open_spans (
  camera text COLLATE "C" NOT NULL, track bigint NOT NULL, zone text COLLATE "C" NOT NULL,
  node text COLLATE "C" NOT NULL, uid bigint NOT NULL,
  seen_ms bigint NOT NULL, label text, score float8, box_left float8, box_top float8, box_width float8, box_height float8,
  pictured bigint, ended bigint, PRIMARY KEY (camera, track, zone, node)
);
CREATE TABLE cooldowns (
  rule text COLLATE "C" NOT NULL, camera text COLLATE "C" NOT NULL, subject text COLLATE "C" NOT NULL,
  fired_ms bigint NOT NULL, PRIMARY KEY (rule, camera, subject, fired_ms)
);
CREATE TABLE broker_alerts (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  node text NOT NULL, camera text NOT NULL, event bigint NOT NULL, created_ms bigint NOT NULL, payload text NOT NULL
);
CREATE TABLE webhook_faults (webhook text COLLATE "C" PRIMARY KEY, error text NOT NULL);
CREATE TABLE counters (name text PRIMARY KEY, unused bigint NOT NULL);
INSERT INTO counters SELECT 'track', coalesce(max(track), 0) + 1 FROM events;
INSERT INTO webhook_faults SELECT webhook, min(error) FROM outbox o WHERE error IS NOT NULL AND attempted_ms = (
  SELECT max(attempted_ms) FROM outbox WHERE webhook = o.webhook AND attempted_ms IS NOT NULL) GROUP BY webhook;
)",
    R"(
CREATE INDEX events_by_track ON events (track, time_ms) WHERE track IS NOT NULL;
CREATE TABLE tracks (
  event bigint PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  start_ms bigint NOT NULL, path text NOT NULL, zones text NOT NULL, lines text NOT NULL
);
)",
    R"(
ALTER TABLE events ADD circumstance bigint;
ALTER TABLE events ADD speaker text;
ALTER TABLE batches ADD progress bigint;
CREATE TABLE speech_usage (
  token text COLLATE "C" NOT NULL, month bigint NOT NULL, sound_ms bigint NOT NULL, PRIMARY KEY (token, month)
);
CREATE TABLE visits (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  camera text COLLATE "C" NOT NULL, start_ms bigint NOT NULL, end_ms bigint NOT NULL, closes_ms bigint,
  raised_ms bigint NOT NULL, revision bigint NOT NULL, details text NOT NULL
);
CREATE INDEX visits_by_time ON visits (start_ms, id);
CREATE INDEX visits_by_camera ON visits (camera, start_ms, id);
CREATE INDEX visits_by_raising ON visits (raised_ms, start_ms);
CREATE INDEX visits_that_last ON visits (closes_ms) WHERE closes_ms IS NOT NULL;
CREATE TABLE visit_terms (
  term text COLLATE "C" NOT NULL, camera text COLLATE "C" NOT NULL, start_ms bigint NOT NULL, visit bigint NOT NULL,
  PRIMARY KEY (term, camera, start_ms, visit)
);
CREATE INDEX visit_terms_by_time ON visit_terms (term, start_ms, visit);
CREATE TABLE visit_pictures (visit bigint PRIMARY KEY REFERENCES visits (id) ON DELETE CASCADE, jpeg bytea NOT NULL);
CREATE TABLE visit_views (
  visit bigint NOT NULL REFERENCES visits (id) ON DELETE CASCADE, account text COLLATE "C" NOT NULL,
  seen_ms bigint NOT NULL, PRIMARY KEY (visit, account)
);
CREATE TABLE visit_marks (account text COLLATE "C" PRIMARY KEY, seen_ms bigint NOT NULL);
CREATE TABLE shares (
  id text COLLATE "C" PRIMARY KEY, hash text COLLATE "C" NOT NULL UNIQUE, camera text COLLATE "C" NOT NULL,
  from_ms bigint NOT NULL, to_ms bigint NOT NULL, created_ms bigint NOT NULL, expires_ms bigint NOT NULL,
  note text NOT NULL, maker text NOT NULL, account text NOT NULL
);
CREATE INDEX shares_by_camera ON shares (camera, to_ms);
CREATE TABLE deletions (
  camera text COLLATE "C" NOT NULL, from_ms bigint NOT NULL, to_ms bigint NOT NULL, node text COLLATE "C" NOT NULL,
  again_ms bigint, PRIMARY KEY (camera, from_ms, to_ms, node)
);
ALTER TABLE outbox ADD thread text COLLATE "C";
CREATE INDEX outbox_by_thread ON outbox (webhook, thread, id) WHERE state = 'pending';
CREATE TABLE visit_messages (
  visit bigint NOT NULL REFERENCES visits (id) ON DELETE CASCADE, receiver text COLLATE "C" NOT NULL,
  state text NOT NULL, remote text, PRIMARY KEY (visit, receiver)
);
CREATE TABLE health_alerts (
  problem text COLLATE "C" PRIMARY KEY, details text NOT NULL, seen_ms bigint NOT NULL, lasts bigint NOT NULL,
  relapses bigint NOT NULL, node text NOT NULL
);
CREATE TABLE track_traits (
  event bigint PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  camera text COLLATE "C" NOT NULL, end_ms bigint NOT NULL, label text COLLATE "C", stay_ms bigint NOT NULL,
  marks integer NOT NULL, cells bigint NOT NULL, zones text COLLATE "C" NOT NULL,
  upper_l integer, upper_a integer, upper_b integer, lower_l integer, lower_a integer, lower_b integer,
  colours bytea NOT NULL, trail bytea NOT NULL, look bytea NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.005); -- An index stands in for rows only once they are vacuumed.
CREATE INDEX track_traits_by_time ON track_traits (end_ms, event)
  INCLUDE (stay_ms, cells, marks, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b, label, zones);
CREATE INDEX track_traits_by_camera ON track_traits (camera, end_ms, event)
  INCLUDE (stay_ms, cells, marks, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b, label, zones);
CREATE TABLE undescribed_tracks (
  event bigint PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  camera text COLLATE "C" NOT NULL, due_ms bigint NOT NULL
);
CREATE INDEX undescribed_tracks_by_camera ON undescribed_tracks (camera);
INSERT INTO undescribed_tracks SELECT id, camera, 0 FROM events WHERE type = 'object.end' AND track IS NOT NULL;
)",
};

}  // namespace

std::span<const char* const, latest_version> sqlite_migrations() { return sqlite_steps; }
std::span<const char* const, latest_version> postgres_migrations() { return postgres_steps; }

Error newer_version(std::string_view database, int version) {
  return fail(Fault::invalid, "{} is from a newer Watchword (version {}; this one reads up to {}); upgrade Watchword",
              database, version, latest_version)
      .error();
}

}  // namespace watchword::store

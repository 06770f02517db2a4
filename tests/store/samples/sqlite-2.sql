-- Frozen: the SQLite schema of version 2, from commit 52debb2.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1465336898;
PRAGMA user_version = 2;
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

R"(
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
)"

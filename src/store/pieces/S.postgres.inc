R"(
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
)"

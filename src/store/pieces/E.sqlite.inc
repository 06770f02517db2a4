R"(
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
)"

R"(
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
)"

R"(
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
)"

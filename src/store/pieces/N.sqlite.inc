R"(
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
)"

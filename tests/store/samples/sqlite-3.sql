-- Frozen: what version 3 added to the SQLite schema, from commit 82a3b33.
PRAGMA user_version = 3;
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  message TEXT NOT NULL UNIQUE, webhook TEXT NOT NULL, rule TEXT, event INTEGER, created_ms INTEGER NOT NULL,
  state TEXT NOT NULL, attempts INTEGER NOT NULL, next_ms INTEGER, attempted_ms INTEGER, error TEXT, payload TEXT
) STRICT;
CREATE INDEX outbox_by_due_time ON outbox (webhook, next_ms, id) WHERE state = 'pending';
CREATE INDEX outbox_by_attempt ON outbox (webhook, attempted_ms) WHERE attempted_ms IS NOT NULL;

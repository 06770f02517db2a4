PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE batch_pieces (
  sound TEXT NOT NULL, place INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (sound, place)
) STRICT;
CREATE TABLE batches (
  id TEXT PRIMARY KEY, owner TEXT NOT NULL, request TEXT NOT NULL, created_ms INTEGER NOT NULL,
  state TEXT NOT NULL, due_ms INTEGER NOT NULL, epoch INTEGER NOT NULL, attempts INTEGER NOT NULL,
  sound TEXT NOT NULL, bytes INTEGER NOT NULL, node TEXT, outcome TEXT
) STRICT;
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time_ms INTEGER NOT NULL,
  camera TEXT NOT NULL,
  type TEXT NOT NULL,
  track INTEGER, label TEXT, score REAL,
  box_left REAL, box_top REAL, box_width REAL, box_height REAL,
  zone TEXT, line TEXT, direction TEXT, text TEXT
, uid INTEGER, words TEXT, folded TEXT, epoch INTEGER) STRICT;
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  message TEXT NOT NULL UNIQUE, webhook TEXT NOT NULL, rule TEXT, event INTEGER, created_ms INTEGER NOT NULL,
  state TEXT NOT NULL, attempts INTEGER NOT NULL, next_ms INTEGER, attempted_ms INTEGER, error TEXT, payload TEXT
) STRICT;
CREATE TABLE recording_totals (
  camera TEXT NOT NULL, bytes INTEGER NOT NULL, node TEXT NOT NULL DEFAULT '', PRIMARY KEY (node, camera)
) STRICT;
CREATE TABLE recordings (
  camera TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, node TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (camera, start_ms)
) STRICT, WITHOUT ROWID;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
INSERT INTO "settings" VALUES('database','1d185ca79d56c96af2ed5008e6d0ed9101dd9118ae735efef3f7c270eebff7d1');
INSERT INTO "settings" VALUES('changes','{"alerts":{"rules.door":{"file":"","patch":{"cooldown":"30s","enabled":true,"types":["line.cross"]}},"webhooks.home":{"file":"","patch":{"secret":"whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","url":"http://127.0.0.1:1/hook"}}},"cameras":[{"hosts":["camera.example"],"id":"門","keys":{"enabled":{"file":"","patch":false},"password":{"file":"","patch":"frozen-camera-password"},"privacy_masks":{"file":"","patch":[[[0,0],[0.25,0],[0.25,0.25],[0,0.25]]]},"storage":{"file":"","patch":{"max_age":"3153600000s"}},"url":{"file":"","patch":"rtsp://camera.example/side"},"username":{"file":"","patch":"admin"},"watchwords":{"file":"","patch":["open the gate"]}},"login":"9971e0f84cd534f38c41b5b8baf74f56ddf48fcfa65df2a5424a9aaef77a0b7e","removed":""}],"detector":{},"version":1}');
INSERT INTO "settings" VALUES('node-key','136392bc544d044c4cc43a942e527ce46c77a3404607f2780ada836360661e60');
INSERT INTO "settings" VALUES('local holdings','{"alone":true,"epochs":{"gate":1,"門":1}}');
INSERT INTO "settings" VALUES('accounts','{"cookie":"watchword-99b0c948","users":[{"cameras":null,"name":"owner","password":"$argon2id$v=19$m=65536,t=2,p=1$uAz8INDuIZoJHHi4OiVyWA$/p95HYCOAI2tGD3SkuNlpoMQAwoihAwRh1YsiVAy7ZQ","role":"admin","sessions":[{"expires":1801317885334,"hash":"a192d420d6c0000e7882ee5d991d0caba4a2cd2b38117ac63b7ba720de36f240"},{"expires":1801317886165,"hash":"a73bc3b4d5c0a9b243411fd9e78206f42e9a1d612bdf61cacf6521366d70bfba"}],"tokens":[]},{"cameras":["門"],"name":"guest","password":"$argon2id$v=19$m=65536,t=2,p=1$QjofqR0UOeArPG0ufvpnTw$goz/itgxKY0mBfo+H78yAGh5fcHkKv9g/yW/Ig6TIyE","role":"viewer","sessions":[],"tokens":[{"created":1798725886626,"hash":"c3fbf6f0bea71db83627c0f2f97536f8aafedb0b76436cc5ef4a02022372644c","id":"fb0d8c10800d","label":"","max_priority":"normal","requests_per_minute":0}]}],"version":1}');
CREATE TABLE stars (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  camera TEXT NOT NULL, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, note TEXT NOT NULL
) STRICT;
CREATE TABLE terms (
  term TEXT NOT NULL, time_ms INTEGER NOT NULL, event INTEGER NOT NULL,
  PRIMARY KEY (term, time_ms, event)
) STRICT, WITHOUT ROWID;
CREATE TABLE thumbnails (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  jpeg BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_time ON events (time_ms);
CREATE INDEX events_by_camera ON events (camera, time_ms);
CREATE INDEX events_by_type ON events (type, time_ms);
CREATE INDEX events_by_label ON events (label, time_ms) WHERE label IS NOT NULL;
CREATE INDEX events_by_zone ON events (zone, time_ms) WHERE zone IS NOT NULL;
CREATE INDEX events_with_text ON events (time_ms) WHERE text IS NOT NULL;
CREATE UNIQUE INDEX events_by_uid ON events (uid);
CREATE INDEX events_by_camera_and_type ON events (camera, type, time_ms);
CREATE INDEX thumbnail_sizes ON thumbnails (event, length(jpeg));
CREATE INDEX recordings_by_time ON recordings (start_ms, camera);
CREATE INDEX stars_by_camera ON stars (camera, to_ms);
CREATE INDEX outbox_by_due_time ON outbox (webhook, next_ms, id) WHERE state = 'pending';
CREATE INDEX outbox_by_attempt ON outbox (webhook, attempted_ms) WHERE attempted_ms IS NOT NULL;
CREATE INDEX batches_in_hand ON batches (created_ms, id) WHERE outcome IS NULL;
CREATE INDEX batches_finished ON batches (due_ms) WHERE outcome IS NOT NULL;
DELETE FROM "sqlite_sequence";
COMMIT;

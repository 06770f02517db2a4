PRAGMA application_id = 1465336898;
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
INSERT INTO "settings" VALUES('database','c11ea72a8b7f0a2b8ea4e43b10136300294f92d9da2fb77f668207f6856a65f2');
INSERT INTO "settings" VALUES('changes','{"alerts":{"rules.door":{"file":"","patch":{"cooldown":"30s","enabled":true,"types":["line.cross"]}},"webhooks.home":{"file":"","patch":{"secret":"whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","url":"http://127.0.0.1:1/hook"}}},"cameras":[{"hosts":["camera.example"],"id":"門","keys":{"enabled":{"file":"","patch":false},"password":{"file":"","patch":"frozen-camera-password"},"privacy_masks":{"file":"","patch":[[[0,0],[0.25,0],[0.25,0.25],[0,0.25]]]},"storage":{"file":"","patch":{"max_age":"3153600000s"}},"url":{"file":"","patch":"rtsp://camera.example/side"},"username":{"file":"","patch":"admin"},"watchwords":{"file":"","patch":["open the gate"]}},"login":"9971e0f84cd534f38c41b5b8baf74f56ddf48fcfa65df2a5424a9aaef77a0b7e","removed":""}],"detector":{},"version":1}');
INSERT INTO "settings" VALUES('node-key','572f52a4896aed5e27cec6a256239ad801d398bdd75970516e897f5a3ce6bd84');
INSERT INTO "settings" VALUES('local holdings','{"alone":true,"epochs":{"gate":1,"門":1}}');
INSERT INTO "settings" VALUES('accounts','{"cookie":"watchword-696da0a5","users":[{"cameras":null,"name":"owner","password":"$argon2id$v=19$m=65536,t=2,p=1$AeystwSkZd2D7Ff9T3uxJQ$QYJdEQVB1nWg37fXeJxITgYrajUTS5twcv5zYMCK8DI","role":"admin","sessions":[{"expires":1801322750168,"hash":"3f80bd7ef495d1e1de92940b2865b8f16653ba49235a1e99256e57d352a3386c"},{"expires":1801322751492,"hash":"d4518c5cf12bd21a081e0013cf918e8ecff397e63b2091e644812a7cb91b4daf"}],"tokens":[]},{"cameras":["門"],"name":"guest","password":"$argon2id$v=19$m=65536,t=2,p=1$H+rEKtwKQPK3pLO8KhiDgg$IlvW0iKhxML4ywhgAum2vWQHdp2zL/KTptvhPkaDgMg","role":"viewer","sessions":[],"tokens":[{"created":1798730751845,"hash":"1e4a934338968ca69343f69ceff16187e86d1dc59de401a7d672fe412f12bb8d","id":"5ea1294ac755","label":"","max_priority":"normal","requests_per_minute":0}]}],"version":1}');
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

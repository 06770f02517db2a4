-- Frozen: rows in the form that version 2 wrote, in both databases. Ids count from 1.
INSERT INTO events (time_ms, camera, type, uid) VALUES
  (1767323041000, 'gate', 'camera.online', 4611686018427395823),
  (1767323042000, 'gate', 'motion.start', 4611686018427403742),
  (1767323043000, 'gate', 'scene.change', 4611686018427411661),
  (1767323044000, 'gate', 'motion.end', 4611686018427419580),
  (1767323045000, 'gate', 'camera.offline', 4611686018427427499);
INSERT INTO events (time_ms, camera, type, uid, track, label, score, box_left, box_top, box_width, box_height, zone, line, direction) VALUES
  (1767323046000, '門', 'object.start', 4611686018427435418, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, NULL, NULL, NULL),
  (1767323047000, '門', 'zone.enter', 4611686018427443337, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, 'porch', NULL, NULL),
  (1767323048000, '門', 'zone.dwell', 4611686018427451256, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, 'porch', NULL, NULL),
  (1767323049000, '門', 'line.cross', 4611686018427459175, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, NULL, 'door', 'left_to_right'),
  (1767323050000, '門', 'zone.exit', 4611686018427467094, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, 'porch', NULL, NULL),
  (1767323051000, '門', 'object.end', 4611686018427475013, 4, 'person', 0.75, 0.125, 0.25, 0.375, 0.5, NULL, NULL, NULL);
INSERT INTO events (time_ms, camera, type, uid, text, words, folded) VALUES
  (1767323052000, 'gate', 'speech', 4611686018427482932, 'Open the gate, José!', '[["Open",0,300],["the",300,400],["gate,",400,800],["José!",900,1400]]', ' open the gate jose '),
  (1767323053000, 'gate', 'watchword', 4611686018427490851, 'open the gate', NULL, ' open the gate '),
  (1767323054000, 'gate', 'speech', 4611686018427498770, 'Помогите нам', '[["Помогите",0,700],["нам",700,900]]', ' помогите нам ');
INSERT INTO terms (term, time_ms, event) VALUES
  ('@gate', 1767323052000, 12), ('gate', 1767323052000, 12), ('gate jose', 1767323052000, 12),
  ('jose', 1767323052000, 12), ('open', 1767323052000, 12), ('open the', 1767323052000, 12),
  ('the', 1767323052000, 12), ('the gate', 1767323052000, 12),
  ('@gate', 1767323053000, 13), ('gate', 1767323053000, 13), ('open', 1767323053000, 13),
  ('open the', 1767323053000, 13), ('the', 1767323053000, 13), ('the gate', 1767323053000, 13),
  ('@gate', 1767323054000, 14), ('нам', 1767323054000, 14), ('помо', 1767323054000, 14),
  ('помо нам', 1767323054000, 14);
INSERT INTO thumbnails (event, jpeg) VALUES (6, X'FFD8005C2780FFD9');
INSERT INTO recordings (camera, start_ms, end_ms, bytes) VALUES
  ('gate', 1767323040000, 1767323100000, 3000000000),
  ('gate', 1767323100000, 1767323130000, 2000),
  ('門', 1767323045000, 1767323055000, 500);
INSERT INTO recording_totals (camera, bytes) VALUES
  ('gate', 3000002000),
  ('門', 500);
INSERT INTO stars (camera, from_ms, to_ms, note) VALUES
  ('門', 1767323046000, 1767323051000, 'the neighbour''s 猫');
INSERT INTO settings (key, value) VALUES
  ('changes', '{"cameras":[{"hosts":["camera.example"],"id":"gate","keys":{"labels":{"file":"162e772b1a736322be3ccb4a74560a0263f2bf85d3817aede296c37d22d792d6","patch":["car"]}},"login":"d4e14036a66a319ba2050bb11a168dda6abed721258af7b09ee5d66aed2426c5","removed":""},{"hosts":["camera.example"],"id":"門","keys":{"enabled":{"file":"","patch":false},"password":{"file":"","patch":"007"},"url":{"file":"","patch":"rtsp://camera.example/side"},"username":{"file":"","patch":"admin"},"zones":{"file":"","patch":{"porch":{"polygon":[[0,0],[1,0],[1,1]]}}}},"login":"9971e0f84cd534f38c41b5b8baf74f56ddf48fcfa65df2a5424a9aaef77a0b7e","removed":""},{"hosts":[],"id":"shed","keys":{},"login":"","removed":"4f3e8f811aab30557226c19f2f244e7c2f7bd48a51d017c35526b2111d9c2acd"}],"detector":{"region":{"file":"","patch":{"enabled":false}},"sweep":{"file":"","patch":{"enabled":false}}},"version":1}');

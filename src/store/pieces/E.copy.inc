Table{"shares", "id, hash, camera, from_ms, to_ms, created_ms, expires_ms, note, maker, account"},
Table{"deletions", "camera, from_ms, to_ms, node, again_ms", 4},

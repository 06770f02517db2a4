import assert from "node:assert/strict";
import { test } from "node:test";
import type { Stats } from "../api/types.ts";
import { totals } from "./totals.ts";

const stats: Stats = {
  version: "1",
  models: [],
  cameras: [
    { id: "gate", fps: 10, frames_corrupt: 1, restarts: 2 },
    { id: "yard", fps: 15, frames_corrupt: 4, restarts: 0 },
  ],
  stages: [
    { camera: "gate", queued: 1, replaced: 3, evicted: 0 },
    { camera: "gate", queued: 0, replaced: 4, evicted: 5 },
    { camera: null, queued: 7, replaced: 0, evicted: 1 },
  ],
};

test("figures cover everything, or one camera", () => {
  assert.deepEqual(totals(stats, null), { fps: 25, corrupt: 5, restarts: 2, replaced: 7, evicted: 6, queued: 8 });
  assert.deepEqual(totals(stats, "gate"), { fps: 10, corrupt: 1, restarts: 2, replaced: 7, evicted: 5, queued: 1 });
});

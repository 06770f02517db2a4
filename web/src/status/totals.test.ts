import assert from "node:assert/strict";
import { test } from "node:test";
import { type Ledger, ledgerCounts, type Stats } from "../api/types.ts";
import { speechTotals, totals } from "./totals.ts";

const instant = { mean: 0, p50: 0, p95: 0, p99: 0, max: 0 };
const zero = Object.fromEntries(ledgerCounts.map((key) => [key, 0])) as Ledger;
const idle = { ...zero, camera: null, wait_ms: instant, run_ms: instant };
const unread = { idle: false, frames_read: 0, frame_age_ms: instant };
const noBytes = { recording_bytes: 0, free_bytes: 0, total_bytes: 0, reserve_bytes: 0, max_bytes: 0 };

const stats: Stats = {
  version: "1",
  uptime: 1,
  overload: { step: 0, name: "none", reason: "" },
  models: [],
  database: { kind: "sqlite", error: null, spooled: 0 },
  storage: { ...noBytes, pending_deletion: null, error: null, second: null, days: null, cameras: {} },
  health: { status: "ok", problems: [] },
  cameras: [
    { ...unread, id: "gate", fps: 10, frames_corrupt: 1, restarts: 2 },
    { ...unread, id: "yard", fps: 15, frames_corrupt: 4, restarts: 0 },
  ],
  stages: [
    { ...idle, name: "decode", camera: "gate", queued: 1, replaced: 3, running: 1 },
    { ...idle, name: "motion", camera: "gate", replaced: 4, evicted: 5 },
    { ...idle, name: "events", queued: 7, evicted: 1 },
    { ...idle, name: "events.spool", queued: 900 },
    { ...idle, name: "record", camera: "gate", queued: 40, evicted: 9 },
    { ...idle, name: "listen", camera: "gate", queued: 30, evicted: 9 },
    { ...idle, name: "batches", queued: 60 },
    { ...idle, name: "speech", queued: 20, running: 2, refused: 3 },
    { ...idle, name: "speech.final", queued: 1, running: 1 },
    { ...idle, name: "speech.partial", queued: 1, running: 1, refused: 9, replaced: 50 },
  ],
};

test("figures cover all cameras or one, and no speech or storage", () => {
  assert.deepEqual(totals(stats, null), { fps: 25, corrupt: 5, restarts: 2, replaced: 4, evicted: 6, queued: 8 });
  assert.deepEqual(totals(stats, "gate"), { fps: 10, corrupt: 1, restarts: 2, replaced: 4, evicted: 5, queued: 1 });
});

test("the packets that an idle camera keeps are no queue", () => {
  const cameras = stats.cameras.map((camera) => ({ ...camera, idle: true }));
  assert.equal(totals({ ...stats, cameras }, "gate")?.queued, 0);
});

test("a camera of another node has no figures, rather than zeros", () => {
  assert.equal(totals(stats, "shed"), null);
});

test("speech figures cover files and finals", () => {
  assert.deepEqual(speechTotals(stats), { running: 3, queued: 21, refused: 3 });
});

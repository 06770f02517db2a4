import assert from "node:assert/strict";
import { test } from "node:test";
import { type Ledger, ledgerCounts, type Stats } from "../../api/types.ts";
import { balances, flowOf, keptMs, recently, type Sample, withSample } from "./samples.ts";

const zero = Object.fromEntries(ledgerCounts.map((key) => [key, 0])) as Ledger;

/** Each camera has offered its first number of frames, and skipped the second. */
function sample(seconds: number, frames: Record<string, [number, number]>): Sample {
  const stages = Object.entries(frames).map(([camera, [offered, replaced]]) => {
    return { ...zero, name: "motion", camera, offered, accepted: offered, completed: offered - replaced, replaced };
  });
  const cameras = Object.keys(frames).map((id) => ({ id }));
  const stats = { uptime: seconds, stages, cameras };
  return { time: seconds * 1000, stats: stats as unknown as Stats };
}

test("the history is bounded, and a restart ends it", () => {
  const samples = Array.from({ length: 500 }, (_, second) => sample(second, {})).reduce(withSample, []);
  assert.equal(samples.length, keptMs / 1000 + 1);
  assert.equal(withSample(samples, { ...sample(1, {}), time: 500_000 }).length, 1);
});

test("a removed camera takes nothing from the others' rates", () => {
  const recent = recently([sample(0, { a: [100, 0], b: [9000, 0] }), sample(10, { a: [200, 0] })]);
  assert.equal(recent && flowOf(recent, "motion", null)?.gained.completed, 100);
});

test("a ledger that lost an item does not balance", () => {
  assert.ok(balances({ ...zero, offered: 5, refused: 1, accepted: 4, queued: 1, completed: 3 }));
  assert.ok(!balances({ ...zero, offered: 5, refused: 1, accepted: 4, completed: 3 }));
});

test("another node's figures start a new history", () => {
  assert.equal(withSample([{ ...sample(1, {}), node: "a" }], { ...sample(2, {}), node: "b" }).length, 1);
});

test("a camera that comes back from another node brings no old counts into the rates", () => {
  const recent = recently([sample(0, {}), sample(5, { a: [9000, 0] }), sample(10, { a: [9050, 0] })]);
  assert.equal(recent && flowOf(recent, "motion", null)?.gained.completed, 50);
});

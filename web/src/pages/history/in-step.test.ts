import assert from "node:assert/strict";
import { test } from "node:test";
import { acrossGap, afterHandover, correction } from "./in-step.ts";

const clip = (start: number, end: number) => ({ clip: { start, end } });

test("the clock runs through a gap for as long as only companions have footage", () => {
  assert.deepEqual(acrossGap({ next: null }, [clip(0, 30), clip(5, 50), { next: 70 }], 10), { until: 50 });
  assert.deepEqual(acrossGap({ next: 40 }, [clip(0, 50)], 10), { until: 40 });
  assert.deepEqual(acrossGap(clip(12, 90), [clip(0, 50)], 10), { until: 12 });
});

test("a gap of all cameras ends with the first footage of any", () => {
  assert.deepEqual(acrossGap({ next: 90 }, [{ next: null }, clip(13, 50)], 10), { next: 13 });
  assert.deepEqual(acrossGap({ next: null }, [{ next: null }], 10), { next: null });
});

test("a small lead or lag is played away, and a large one is sought", () => {
  assert.deepEqual([0.01, 0.25, -0.25, 3].map((ahead) => correction(ahead, 1)), [1, 0.75, 1.25, null]);
  assert.equal(correction(-8, 16), 16);
  assert.deepEqual([0.01, 0.2].map((ahead) => correction(ahead, 0)), [0, null]);
});

test("a companion that takes the lead changes places with the leader", () => {
  assert.deepEqual(afterHandover(["b", "c"], "a", "b"), ["a", "c"]);
  assert.deepEqual(afterHandover(["b", "c"], "a", "d"), ["b", "c"]);
});

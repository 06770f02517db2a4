import assert from "node:assert/strict";
import { test } from "node:test";
import { clipFor, openingMoment } from "./footage.ts";

const first = { start: 10_000, end: 20_000 };
const last = { start: 100_000, end: 200_000 };

test("a clip stays inside one span", () => {
  assert.deepEqual(clipFor([first, last], 15_000), { clip: first });
  assert.deepEqual(clipFor([first, last], 100_000), { clip: last });
});

test("a gap leads to the next footage, and plays it only if that is seconds away", () => {
  assert.deepEqual(clipFor([first, last], 20_000), { next: last.start });
  assert.deepEqual(clipFor([first, last], 97_000), { clip: last });
  assert.deepEqual(clipFor([first, last], 200_000), { next: null });
});

test("scraps too short for a frame are passed over", () => {
  assert.deepEqual(clipFor([first, { start: 21_000, end: 21_040 }, last], 19_990), { next: last.start });
});

test("today opens near its newest footage, and another day at its first", () => {
  const day = { start: 0, end: 1_000_000 };
  assert.equal(openingMoment([first, last], day, 500_000), 170_000);
  assert.equal(openingMoment([first], day, 500_000), first.start);
  assert.equal(openingMoment([], day, 500_000), 500_000);
  assert.equal(openingMoment([first, last], day, 2_000_000), first.start);
  assert.equal(openingMoment([], day, 2_000_000), day.start);
});

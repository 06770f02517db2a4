import assert from "node:assert/strict";
import { test } from "node:test";
import type { Period } from "../../time/period.ts";
import { absenceAt, clipFor, downloadOf, openingMoment } from "./footage.ts";

const first = { start: 10_000, end: 20_000 };
const last = { start: 100_000, end: 200_000 };
const having = (...spans: Period[]) => ({ spans, outOfReach: [] });

test("a clip stays inside one span", () => {
  assert.deepEqual(clipFor(having(first, last), 15_000), { clip: first });
  assert.deepEqual(clipFor(having(first, last), 100_000), { clip: last });
});

test("a gap leads to the next footage, and plays it only if that is seconds away", () => {
  assert.deepEqual(clipFor(having(first, last), 20_000), { next: last.start });
  assert.deepEqual(clipFor(having(first, last), 97_000), { clip: last });
  assert.deepEqual(clipFor(having(first, last), 200_000), { next: null });
});

test("scraps too short for a frame are passed over", () => {
  assert.deepEqual(clipFor(having(first, { start: 21_000, end: 21_040 }, last), 19_990), { next: last.start });
});

test("a download runs from the first footage to the last, and no gap in it lasts over an hour", () => {
  assert.equal(downloadOf([]), null);
  assert.deepEqual(downloadOf([first, last]), { start: 10_000, end: 200_000, length: 190_000, recorded: 110_000 });
  assert.equal(downloadOf([first, { start: 9_000_000, end: 9_005_000 }])?.length, 10_000 + 3_600_000 + 5000);
});

test("today opens near its newest footage, and another day at its first", () => {
  const day = { start: 0, end: 1_000_000 };
  assert.equal(openingMoment([first, last], day, 500_000), 170_000);
  assert.equal(openingMoment([first], day, 500_000), first.start);
  assert.equal(openingMoment([], day, 500_000), 500_000);
  assert.equal(openingMoment([first, last], day, 2_000_000), first.start);
  assert.equal(openingMoment([], day, 2_000_000), day.start);
});

test("footage that is out of reach names its node, unless another node has the moment too", () => {
  const coverage = { spans: [first, last], outOfReach: [{ start: 15_000, end: 98_000, node: "b" }] };
  assert.deepEqual(clipFor(coverage, 16_000), { clip: first });
  assert.deepEqual(clipFor(coverage, 96_000), { next: last.start, node: "b" });
  assert.deepEqual(clipFor(coverage, 97_500), { clip: last });
  assert.deepEqual(
    [16_000, 50_000, 99_000].map((time) => absenceAt(coverage, time)),
    [null, "out of reach on node “b”", "no footage"],
  );
});

test("a gap does not lead past footage that is out of reach", () => {
  const coverage = { spans: [last], outOfReach: [{ start: 50_000, end: 60_000, node: "b" }] };
  assert.deepEqual(clipFor(coverage, 20_000), { next: 50_000 });
  assert.deepEqual(clipFor(coverage, 47_000), { next: last.start, node: "b" });
});

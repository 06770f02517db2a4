import assert from "node:assert/strict";
import { test } from "node:test";
import { FrameClock } from "./frame-clock.ts";

const segment = (start: number, delay = 0) => ({ startDTS: start, endDTS: start + 2, endPTS: start + 2 + delay });

test("a frame takes its time from its own segment, across a gap in the recording", () => {
  const clock = new FrameClock();
  clock.add(segment(10), 1000);
  clock.add(segment(12), 60_000);
  assert.equal(clock.timeAt(9), null);
  assert.equal(clock.timeAt(11.5), 2500);
  assert.equal(clock.timeAt(12.5), 60_500);
  assert.equal(Math.round(clock.timeAt(11.9999) ?? 0), 60_000);
});

test("with reordered frames the date belongs to the first frame shown", () => {
  const clock = new FrameClock();
  clock.add(segment(10, 0.25), 1000);
  assert.equal(clock.timeAt(10.25), 1000);
});

test("a segment loaded over others replaces them", () => {
  const clock = new FrameClock();
  clock.add(segment(10), 1000);
  clock.add(segment(12), 3000);
  clock.add(segment(11), 70_000);
  assert.equal(clock.timeAt(12.5), 71_500);
});

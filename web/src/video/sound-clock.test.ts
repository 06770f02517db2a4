import assert from "node:assert/strict";
import { test } from "node:test";
import { SoundClock } from "./sound-clock.ts";

test("sound waits for a picture, and then joins without gaps", () => {
  const clock = new SoundClock();
  assert.equal(clock.due(100), Infinity);
  clock.show(100, 5);
  assert.equal(clock.place(100.25, 0.25, 5), 5.25);
  assert.equal(clock.place(100.52, 0.25, 5), 5.5);
});

test("sound skips when the picture jumps ahead, and waits when it stalls", () => {
  const clock = new SoundClock();
  clock.show(100, 5);
  assert.equal(clock.place(100.25, 0.25, 5), 5.25);
  clock.show(102, 5);
  assert.equal(clock.place(100.5, 0.25, 5), null);
  assert.equal(clock.place(102.5, 0.25, 5), 5.5);
  clock.show(102, 8);
  assert.equal(clock.place(102.75, 0.25, 8), 8.75);
});

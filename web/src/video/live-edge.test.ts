import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveEdge } from "./live-edge.ts";

const tick = 0.02;

/** Plays for a time against a camera, which has sent `sentBy(now)` seconds. Gives what happened in the second half. */
function watch(seconds: number, sentBy: (now: number) => number) {
  const edge = new LiveEdge();
  const seen = { stalls: 0, seeks: 0, delay: 0 };
  let [position, end, rate, dry] = [0, 0, 1, false];
  for (let now = 0; now < seconds; now += tick) {
    const counts = Number(now > seconds / 2);
    if (sentBy(now) > end) {
      end = sentBy(now);
      const step = edge.steer(position, { start: 0, end });
      seen.seeks += counts * Number(step.seek !== null);
      [position, rate, dry] = [step.seek ?? position, step.rate, false];
    }
    position = Math.min(end, position + rate * tick);
    if (position === end && !dry) {
      edge.stalled(position);
      seen.stalls += counts;
      dry = true;
    }
    seen.delay = Math.max(seen.delay, counts * (end - position));
  }
  return seen;
}

const inSteps = (seconds: number, step: number) => 5 + Math.floor(seconds / step) * step;

test("it starts near the end of the cached video, and jumps a gap", () => {
  const edge = new LiveEdge();
  assert.equal(edge.steer(0, { start: 100, end: 104 }).seek, 103.7);
  assert.equal(edge.steer(103.8, { start: 100, end: 104.1 }).seek, null);
  assert.equal(edge.steer(104, { start: 104.5, end: 104.6 }).seek, 104.5);
});

test("after a slow jump it hurries rather than jumping again", () => {
  const edge = new LiveEdge();
  edge.steer(0, { start: 100, end: 104 });
  assert.deepEqual(edge.steer(103.7, { start: 100, end: 105.5 }), { seek: null, rate: 1.3 });
  assert.equal(edge.steer(104, { start: 100, end: 110 }).seek, 109.7);
});

test("a camera whose clock is fast or slow neither drifts away nor stalls", () => {
  for (const speed of [0.98, 1, 1.02]) {
    const { stalls, seeks, delay } = watch(1200, (now) => inSteps(now * speed, 0.1));
    assert.deepEqual({ stalls, seeks }, { stalls: 0, seeks: 0 });
    assert.ok(delay < 0.5, `${delay} s behind at ${speed}`);
  }
});

test("the delay comes back down after the network has hung", () => {
  const { stalls, delay } = watch(120, (now) => inSteps(now > 10 && now < 20 ? 10 : now, 0.04));
  assert.equal(stalls, 0);
  assert.ok(delay < 0.5, `${delay} s behind`);
});

test("a camera that sends once a second seldom stalls", () => {
  const { stalls, seeks } = watch(200, (now) => inSteps(now, 1));
  assert.ok(stalls < 10 && seeks === 0, `${stalls} stalls and ${seeks} jumps in 100 bursts`);
});

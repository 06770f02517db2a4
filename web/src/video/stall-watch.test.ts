import assert from "node:assert/strict";
import { test } from "node:test";
import { StallWatch } from "./stall-watch.ts";

function after(...times: number[]): StallWatch {
  const watch = new StallWatch();
  for (const time of times) watch.take(time, "mse", time);
  return watch;
}

test("a picture has stalled after two seconds, whatever stalls it had before", () => {
  assert.equal(after().patience, 2000);
  assert.equal(after(0, 9000).patience, 2000);
  assert.equal(after(0, 100, 200, 9000, 9100, 19_000).patience, 2000);
  assert.equal(after(0, 1000, 2000, 3000).patience, 2000);
});

test("a camera that always sends few frames is given longer, up to a limit", () => {
  assert.equal(after(0, 4000, 8000, 12_000).patience, 6000);
  assert.equal(after(0, 60_000, 120_000, 180_000).patience, 12_000);
});

test("frames that are replayed after a stall do not end it", () => {
  const watch = after(0, 100, 200);
  assert.deepEqual(
    [100, 200, 300].map((position) => watch.take(9000 + position, "mse", position)),
    [false, false, true],
  );
});

test("a clock that steps back while the picture runs is followed", () => {
  const watch = after(5000, 5100);
  assert.ok(watch.take(5200, "mse", 0));
  assert.ok(watch.take(9000, "mse", 100));
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { crossingVector, letterbox } from "./geometry.ts";

test("a picture is centred between bars", () => {
  const picture = { width: 800, height: 600 };
  assert.deepEqual(letterbox(picture, { width: 1000, height: 300 }), { left: 300, top: 0, width: 400, height: 300 });
  assert.deepEqual(letterbox(picture, { width: 400, height: 500 }), { left: 0, top: 100, width: 400, height: 300 });
});

test("a crossing is square to the line as it is shown", () => {
  const vector = crossingVector({ from: [0, 0], to: [1, 1] }, "left_to_right", { width: 4, height: 3 });
  assert.deepEqual(
    vector.map((part) => part.toFixed(3)),
    ["0.600", "-0.800"],
  );
});

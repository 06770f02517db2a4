import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange, captionHeight, gap } from "./layout.ts";

test("one camera fills the space", () => {
  assert.deepEqual(arrange(1, 2, { width: 1000, height: 900 }), { columns: 1, width: 1000 });
  assert.deepEqual(arrange(1, 2, { width: 1000, height: 100 + captionHeight }), { columns: 1, width: 200 });
});

test("a few cameras take the shape that makes them largest", () => {
  assert.equal(arrange(2, 16 / 9, { width: 1600, height: 600 }).columns, 2);
  assert.equal(arrange(2, 16 / 9, { width: 900, height: 1200 }).columns, 1);
  assert.equal(arrange(4, 16 / 9, { width: 1400, height: 900 }).columns, 2);
});

test("many cameras scroll rather than shrink", () => {
  assert.deepEqual(arrange(60, 16 / 9, { width: 990 + 2 * gap, height: 700 }), { columns: 3, width: 330 });
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { layOutWall } from "./layout.ts";

const screen = { width: 1920, height: 1080 };

test("sixteen quiet cameras fill the screen", () => {
  assert.deepEqual(layOutWall(16, 0, 16 / 9, screen), { columns: 4, rows: 4, enlarged: 0 });
});

test("every camera has a cell, however many are active", () => {
  for (let count = 1; count <= 40; count++) {
    for (let active = 0; active <= count; active++) {
      const { columns, rows, enlarged } = layOutWall(count, active, 16 / 9, screen);
      assert.ok(columns * rows >= count + 3 * enlarged && columns >= 2 * enlarged && enlarged <= active);
    }
  }
});

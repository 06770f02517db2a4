import assert from "node:assert/strict";
import { test } from "node:test";
import { byteSize, clock, timeSpan } from "./wording.ts";

test("times and sizes read naturally", () => {
  assert.deepEqual([0, 59.9, 60, 3599, 3723].map(clock), ["0:00", "0:59", "1:00", "59:59", "1:02:03"]);
  assert.deepEqual([352_078, 25e6, 4e9].map(byteSize), ["352.1 kB", "25 MB", "4 GB"]);
  assert.deepEqual([5, 90, 3600, 86_400].map(timeSpan), ["5 seconds", "1.5 minutes", "1 hour", "24 hours"]);
});

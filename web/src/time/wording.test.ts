import assert from "node:assert/strict";
import { test } from "node:test";
import { hour, minute, parseDateValue } from "./period.ts";

// The formats are made on import.
process.env.TZ = "America/New_York";
const { minuteText, momentText, timeText } = await import("./wording.ts");

test("no two moments of the night when the clocks go back read the same", () => {
  const { start } = parseDateValue("2026-11-01") ?? assert.fail();
  const times = Array.from({ length: 25 * 4 }, (_, index) => start + index * 15 * minute);
  for (const text of [minuteText, timeText, momentText]) assert.equal(new Set(times.map(text)).size, times.length);
  assert.equal(minuteText(start + 3 * hour), minuteText(start + 27 * hour));
});

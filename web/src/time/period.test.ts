import assert from "node:assert/strict";
import { test } from "node:test";
import { dateValue, dayAround, fromTo, hour, lengthOf, parseDateValue } from "./period.ts";

process.env.TZ = "Europe/Berlin";

test("a day runs from local midnight to local midnight", () => {
  const day = dayAround(Date.parse("2026-01-01T23:30Z"));
  assert.deepEqual(fromTo(day), { from: "2026-01-01T23:00:00.000Z", to: "2026-01-02T23:00:00.000Z" });
  assert.equal(dateValue(day.start), "2026-01-02");
  assert.equal(dateValue(dayAround(day.start, -2).start), "2025-12-31");
});

test("days on which the clocks change have 23 and 25 hours", () => {
  const hours = (date: string) => lengthOf(parseDateValue(date) ?? assert.fail()) / hour;
  assert.deepEqual(["2026-03-28", "2026-03-29", "2026-10-25"].map(hours), [24, 23, 25]);
});

test("a half-typed date is no day", () => {
  for (const value of ["", "0020-01-02", "20260-01-02", "2026-02-30", "2026-13-01"]) {
    assert.equal(parseDateValue(value), null);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { dayAround, hour, lengthOf, minute } from "../../time/period.ts";
import { detailFor, fractionOf, shortestViewMs, stepFor, ticksOf, viewOf, zoomTo } from "./view.ts";

process.env.TZ = "Europe/Berlin";

const dayOn = (date: string) => dayAround(Date.parse(`${date}T12:00Z`));
const day = dayOn("2026-01-02");

test("zooming keeps the time under the pointer", () => {
  const time = day.start + 9 * hour;
  const view = viewOf(day, zoomTo(day, hour, time, 0.25));
  assert.equal(lengthOf(view), hour);
  assert.equal(fractionOf(view, time), 0.25);
});

test("a view stays inside its day, and within the limits of zoom", () => {
  assert.deepEqual(viewOf(day, { centre: day.end + hour, length: hour }), { start: day.end - hour, end: day.end });
  assert.equal(lengthOf(viewOf(day, zoomTo(day, 1, day.start, 0.5))), shortestViewMs);
  const longDay = dayOn("2026-10-25");
  assert.deepEqual(viewOf(longDay, zoomTo(day, 24 * hour, day.start, 0.5)), longDay);
});

test("ticks stay on round local hours when the clocks change", () => {
  const hours = (date: string, step: number) =>
    ticksOf(dayOn(date), dayOn(date), step).map((tick) => new Date(tick).getHours());
  assert.deepEqual(hours("2026-03-29", 6 * hour), [0, 6, 12, 18]);
  assert.deepEqual(hours("2026-03-29", hour).slice(0, 4), [0, 1, 3, 4]);
  assert.deepEqual(hours("2026-10-25", hour).slice(0, 5), [0, 1, 2, 2, 3]);
});

test("ticks are no denser than asked", () => {
  const view = { start: day.start + 7 * minute, end: day.start + 37 * minute };
  const minutes = ticksOf(day, view, stepFor(view, 4)).map((tick) => new Date(tick).getMinutes());
  assert.deepEqual(minutes, [10, 20, 30]);
});

test("the detail covers any view in whole buckets that the server allows", () => {
  for (let length = shortestViewMs; length < 30 * hour; length *= 1.7) {
    const view = viewOf(day, { centre: day.start + 13.37 * hour, length });
    const detail = detailFor(day, view);
    assert.ok(detail.start <= view.start && view.end <= detail.end);
    assert.ok(detail.buckets <= 2000 && Number.isInteger(lengthOf(detail) / detail.buckets / 1000));
  }
});

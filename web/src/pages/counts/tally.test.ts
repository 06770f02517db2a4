import assert from "node:assert/strict";
import { test } from "node:test";
import type { Camera, Count } from "../../api/types.ts";
import { dayAround } from "../../time/period.ts";
import { columnsOf, intervalOf, scaleTop, tally } from "./tally.ts";

process.env.TZ = "Europe/Berlin";

const dayOn = (date: string) => dayAround(Date.parse(`${date}T12:00Z`));
const entry = { camera: "gate", kind: "zone", name: "porch", direction: null, label: "person", count: 1 } as const;

test("a day has a column for each of its hours", () => {
  const hours = ["2026-03-28", "2026-03-29", "2026-10-25"].map((date) => columnsOf(dayOn(date), 1).length);
  assert.deepEqual(hours, [24, 23, 25]);
});

test("hours are summed into local days across a change of the clocks", () => {
  const times = ["2026-10-24T21:00Z", "2026-10-24T22:00Z", "2026-10-25T22:00Z", "2026-10-25T23:00Z"];
  const rows = times.map((time) => ({ ...entry, time }));
  const [porch] = tally(rows, "", columnsOf(dayOn("2026-10-26"), 3), []);
  assert.deepEqual(porch?.series, [{ name: "Entries", counts: [1, 2, 1] }]);
});

test("a line counts each way apart and all labels together, and an idle zone is still shown", () => {
  const places: Partial<Camera> = { lines: { porch: { from: [0.5, 0], to: [0.5, 1] } }, zones: { porch: { polygon: [] } } };
  const time = "2026-01-02T10:00Z";
  const crossing: Count = { ...entry, time, kind: "line", direction: "right_to_left", heading: "left" };
  const rows = [crossing, { ...crossing, label: "car", count: 4 }];
  const tallies = tally(rows, "", [dayOn("2026-01-02")], [{ id: "gate", ...places } as Camera]);
  assert.deepEqual(
    tallies.map(({ series }) => series),
    [
      [
        { name: "Going right", counts: [0] },
        { name: "Going left", counts: [5] },
      ],
      [{ name: "Entries", counts: [0] }],
    ],
  );
});

test("what a line counted stays as it was when the line is turned, renamed or removed", () => {
  const crossing: Count = { ...entry, time: "2026-01-02T10:00Z", kind: "line", direction: "left_to_right" };
  const rows: Count[] = [
    { ...crossing, heading: "up", count: 2 },
    { ...crossing, count: 3 },
    { ...crossing, heading: "up", label: "car" },
  ];
  const upright = { from: [0.5, 0], to: [0.5, 1] } as const;
  for (const lines of [{ porch: upright }, { renamed: upright }, {}] as Camera["lines"][]) {
    const tallies = tally(rows, "person", [dayOn("2026-01-02")], [{ id: "gate", lines } as Camera]);
    assert.deepEqual(
      tallies.find(({ name }) => name === "porch")?.series.map(({ name, counts }) => `${name} ${counts.join()}`),
      ["Going down 0", "Going up 2", "Left to right 3", "Right to left 0"],
    );
  }
});

test("days that are not whole hours long are counted by the half hour", () => {
  assert.equal(intervalOf(columnsOf(dayOn("2026-10-26"), 7)), 3_600_000);
  assert.equal(intervalOf([{ start: 0, end: 24.5 * 3_600_000 }]), 1_800_000);
});

test("a scale ends on a round number", () => {
  assert.deepEqual([0, 1, 3, 9, 10, 41, 1000].map(scaleTop), [2, 2, 4, 10, 20, 60, 2000]);
});

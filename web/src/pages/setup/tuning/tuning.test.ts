import assert from "node:assert/strict";
import { test } from "node:test";
import type { ExplainedTrack, Insight } from "../../../api/setup.ts";
import { Insights, maxEnded, maxInsights, movingShare, movingSpans } from "./insights.ts";
import { type Knob, motionKnobs, nearestStop, parseTyped, shownValue, storedValue } from "./knobs.ts";
import { placeTags } from "./tags.ts";

const [threshold, area] = motionKnobs as [Knob, Knob];

function insight(time: number, fields: Partial<Insight> = {}): Insight {
  const empty = { paused: false, mask: { width: 1, height: 1, runs: [1] }, blobs: [], searches: [], tracks: [] };
  return { kind: "tuning", camera: "gate", media_time: 0, time: new Date(time).toISOString(), ...empty, ...fields };
}

const track = (id: number, confirmed: boolean) => ({ id, confirmed }) as ExplainedTrack;

test("numbers are read as people type them", () => {
  for (const text of ["0.5", " 0,5 ", ".5", "0.5%", "0.5 %"]) assert.equal(parseTyped(area, text), 0.5);
  for (const text of ["", "much", "-1", "101", "5s", "1.2.3"]) assert.ok(parseTyped(area, text) instanceof Error, text);
  assert.deepEqual(parseTyped(threshold, "2.5"), new Error("Give a whole number from 1 to 255."));
});

test("a percentage survives the server's 32-bit floats", () => {
  for (const [index, stop] of area.stops.entries()) {
    const shown = shownValue(area, Math.fround(storedValue(area, stop)));
    assert.deepEqual([shown, nearestStop(area, shown)], [stop, index]);
  }
});

test("a mask's runs start with still pixels", () => {
  const mask = { width: 4, height: 2, runs: [0, 1, 2, 3, 2] };
  assert.deepEqual(movingSpans(mask).flat(), [0, 1, 3, 6]);
  assert.equal(movingShare(mask), 0.5);
});

test("a frame gets its own findings, and none that are stale", () => {
  const insights = new Insights();
  for (const time of [1000, 1100, 1200]) insights.add(insight(time));
  assert.deepEqual([insights.at(1150), insights.at(null)], [insight(1100), insight(1200)]);
  assert.deepEqual([insights.at(900), insights.at(9000)], [undefined, undefined]);
});

test("noise does not push out a track that raised events, and all is bounded", () => {
  const insights = new Insights();
  insights.add(insight(0, { tracks: [track(1, true)] }));
  for (let id = 2; id <= 2 * maxInsights; id++) insights.add(insight(id, { tracks: [track(id, false)] }));
  assert.equal(insights.tracks.length, maxEnded + 2);
  assert.deepEqual(insights.tracks.at(0), { ...track(2 * maxInsights, false), seen: 2 * maxInsights, ended: false });
  assert.deepEqual(insights.tracks.at(-1), { ...track(1, true), seen: 0, ended: true });
  assert.equal(insights.at(maxInsights / 2), undefined);
});

test("tags stay inside the picture, and never cover each other", () => {
  const tag = (left: number, top: number, width = 50) => ({ left, top, width, height: 10 });
  const placed = placeTags([tag(90, -10), tag(60, 5), tag(0, 0), tag(20, 200, 300)], { width: 100, height: 60 });
  assert.deepEqual(placed, [tag(50, 0), tag(0, 0), tag(0, 50, 100)]);
});

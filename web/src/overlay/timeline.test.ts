import assert from "node:assert/strict";
import { test } from "node:test";
import type { Track } from "../api/types.ts";
import { keptMs, maxSamples, Timeline } from "./timeline.ts";

const track = (id: number, left: number): Track => ({
  id,
  label: "person",
  score: 0.9,
  box: [left, 0.25, 0.25, 0.5],
  confirmed: true,
});

function timelineOf(...samples: [number, Track[]][]): Timeline {
  const timeline = new Timeline();
  for (const [time, tracks] of samples) timeline.addTracks(time, tracks);
  return timeline;
}

const lefts = (timeline: Timeline, time: number | null) => timeline.sceneAt(time).tracks.map(({ box }) => box[0]);

test("a frame gets its own boxes, not the newest", () => {
  const timeline = timelineOf([1000, [track(1, 0)]], [1100, [track(1, 0.25)]], [1200, [track(1, 0.5)]]);
  assert.deepEqual(lefts(timeline, 1100), [0.25]);
  assert.deepEqual(lefts(timeline, 1099), [0.25]);
});

test("between messages each track moves towards its own next box", () => {
  const timeline = timelineOf(
    [0, [track(1, 0), track(2, 0.5), track(3, 0.75)]],
    [400, [track(2, 0), track(1, 0.5), track(4, 0)]],
  );
  assert.deepEqual(lefts(timeline, 100), [0.125, 0.375, 0.75]);
});

test("nothing is drawn for a frame that no message is near", () => {
  const timeline = timelineOf([1000, [track(1, 0)]], [9000, [track(1, 0.5)]]);
  for (const time of [null, 900, 5000, 12_000]) assert.deepEqual(lefts(timeline, time), []);
  assert.deepEqual(lefts(timeline, 1200), [0]);
});

test("a trail follows the feet up to the frame and no further", () => {
  const timeline = timelineOf([0, [track(1, 0.75)]], [9000, [track(1, 0)]], [9200, [track(1, 0.5)]]);
  assert.deepEqual(timeline.sceneAt(9100).tracks[0]?.trail, [
    [0.125, 0.75],
    [0.375, 0.75],
  ]);
});

test("old messages are forgotten, by age and by count", () => {
  assert.deepEqual(lefts(timelineOf([0, [track(1, 0)]], [keptMs + 1, []]), 0), []);
  const crowded = new Timeline();
  for (let i = 0; i <= maxSamples; i++) crowded.addTracks(10 * i, [track(1, 0)]);
  assert.deepEqual(lefts(crowded, 0), []);
  assert.deepEqual(lefts(crowded, 10), [0]);
});

test("messages after the server's clock steps back are used", () => {
  const timeline = timelineOf([50_000, [track(1, 0)]], [1000, [track(2, 0.5)]]);
  assert.equal(timeline.newestTime, 1000);
  assert.deepEqual(lefts(timeline, 1000), [0.5]);
});

test("a line lights up when the video reaches its event, then fades", () => {
  const timeline = new Timeline();
  const time = new Date(5000).toISOString();
  timeline.addEvent({ id: 1, camera: "gate", type: "line.cross", time, line: "door", direction: "right_to_left" });
  const glow = (at: number) => timeline.sceneAt(at).lines.get("door");
  assert.equal(glow(4900), undefined);
  assert.deepEqual(glow(5000), { strength: 1, direction: "right_to_left" });
  assert.equal(glow(5750)?.strength, 0.5);
  assert.equal(glow(7000), undefined);
});

test("a frame's media time finds its tracks after the server's clock has stepped", () => {
  const timeline = new Timeline();
  assert.equal(timeline.timeOf(7), null);
  timeline.addTracks(1000, [], 7);
  timeline.addTracks(5000, [], 8);
  assert.deepEqual(
    [6.5, 7.5, 8.5].map((mediaTime) => timeline.timeOf(mediaTime)),
    [500, 1500, 5500],
  );
});

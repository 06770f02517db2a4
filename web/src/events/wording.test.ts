import assert from "node:assert/strict";
import { test } from "node:test";
import type { Camera, CameraEvent, EventType, Line } from "../api/types.ts";
import { aroundMatch, describe, heading } from "./wording.ts";

const event = (fields: Partial<CameraEvent>): CameraEvent => ({
  id: 1,
  camera: "gate",
  type: "speech",
  time: "",
  ...fields,
});

test("events read as sentences, and an unknown type as itself", () => {
  assert.equal(describe(event({ type: "zone.enter", label: "person", zone: "porch" })), "Person entered “porch”");
  assert.equal(describe(event({ type: "object.start", label: "unknown" })), "Something appeared");
  assert.equal(describe(event({ type: "camera.offline" })), "Camera offline");
  assert.equal(describe(event({ type: "speech", text: " Who is there?" })), "“Who is there?”");
  assert.equal(describe(event({ type: "watchword", text: "help" })), "Watchword “help” heard");
  assert.equal(describe(event({ type: "door.open" as EventType })), "door.open");
});

test("a hit marks the word that was said at its match, not an earlier one like it", () => {
  const said = (text: string, parts: string[], match: string) =>
    aroundMatch(event({ text, match, words: parts.map((word, i) => ({ word, start: String(i), end: "" })) }));
  assert.deepEqual(said("cats and a cat.", [" cats", " and", " a", " cat."], "3"), ["cats and a ", "cat.", ""]);
  assert.deepEqual(said("请开门吧", ["请", "开门", "吧"], "1"), ["请", "开门", "吧"]);
  assert.equal(said("hello", ["hello"], "7"), null);
});

test("a crossing is told as it looked on screen at the time", () => {
  const crossing = event({ type: "line.cross", label: "car", line: "kerb", direction: "left_to_right" });
  assert.equal(describe({ ...crossing, heading: "up" }), "Car crossed “kerb”, going up");
  assert.equal(describe(crossing), "Car crossed “kerb”, left to right");
});

test("a line's arrow is told as it looks on screen", () => {
  const camera = { id: "gate", video: null } as Camera;
  const over = (kerb: Line) => heading("kerb", "left_to_right", { ...camera, lines: { kerb } });
  assert.equal(over({ from: [0.5, 0], to: [0.5, 1] }), "going right");
  assert.equal(over({ from: [0.5, 1], to: [0.5, 0] }), "going left");
  assert.equal(over({ from: [0, 0.5], to: [1, 0.5] }), "going up");
});

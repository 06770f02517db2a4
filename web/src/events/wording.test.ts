import assert from "node:assert/strict";
import { test } from "node:test";
import type { Camera, CameraEvent, Line } from "../api/types.ts";
import { describe } from "./wording.ts";

const event = (fields: Partial<CameraEvent>): CameraEvent => ({ id: 1, camera: "gate", type: "", time: "", ...fields });

test("events read as sentences, and an unknown type as itself", () => {
  assert.equal(describe(event({ type: "zone.enter", label: "person", zone: "porch" })), "Person entered “porch”");
  assert.equal(describe(event({ type: "object.start", label: "unknown" })), "Something appeared");
  assert.equal(describe(event({ type: "camera.offline" })), "Camera offline");
  assert.equal(describe(event({ type: "door.open" })), "door.open");
});

test("a crossing is told as it looks on screen", () => {
  const crossing = event({ type: "line.cross", label: "car", line: "kerb", direction: "left_to_right" });
  const camera: Camera = { id: "gate", state: "online", error: null, video: null, url: "", enabled: true };
  const over = (kerb: Line) => describe(crossing, { ...camera, lines: { kerb } });
  assert.equal(over({ from: [0.5, 0], to: [0.5, 1] }), "Car crossed “kerb”, going right");
  assert.equal(over({ from: [0.5, 1], to: [0.5, 0] }), "Car crossed “kerb”, going left");
  assert.equal(over({ from: [0, 0.5], to: [1, 0.5] }), "Car crossed “kerb”, going up");
  assert.equal(describe(crossing), "Car crossed “kerb”, left to right");
});

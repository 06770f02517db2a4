import assert from "node:assert/strict";
import { test } from "node:test";
import type { EventType } from "../api/types.ts";
import { momentHref } from "./moment.ts";

test("an event plays from before it, and a camera's loss from before its last picture", () => {
  const secondOf = (type: EventType) =>
    momentHref({ id: 1, camera: "gate", type, time: "2026-01-02T03:04:30Z" }).slice(-7, -5);
  assert.deepEqual((["speech", "line.cross", "camera.offline"] as const).map(secondOf), ["29", "27", "17"]);
});

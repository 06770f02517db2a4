import assert from "node:assert/strict";
import { test } from "node:test";
import type { Survey } from "../../api/history.ts";
import { hour, minute, second } from "../../time/period.ts";
import { arrowStep, jumpTarget } from "./keys.ts";

const period = { start: 0, end: hour };

const survey = (...minutes: number[]): Survey => ({
  camera: "gate",
  period,
  spans: [{ start: minute, end: 50 * minute }],
  outOfReach: [], motion: [],
  activity: minutes.map((at) => ({ start: at * minute, end: 0, motion: 1, objects: 0, speech: 0, watchwords: 0 })),
});

test("arrows take smaller steps in a closer view", () => {
  assert.equal(arrowStep({ key: "ArrowRight", shiftKey: false }, period), 30 * second);
  assert.equal(arrowStep({ key: "ArrowLeft", shiftKey: true }, period), -5 * minute);
  assert.equal(arrowStep({ key: "ArrowLeft", shiftKey: false }, { start: 0, end: minute }), -second);
  assert.equal(arrowStep({ key: "a", shiftKey: false }, period), 0);
});

test("jumps use the fine activity in view, and the day's beyond it", () => {
  const jump = (key: string, minutes: number) => jumpTarget(key, minutes * minute, survey(5, 20, 40), survey(21, 22));
  assert.equal(jump("PageDown", 21), 22 * minute);
  assert.equal(jump("PageDown", 22), 40 * minute);
  assert.equal(jump("PageDown", 40), undefined);
  assert.equal(jump("PageUp", 22.01), 21 * minute);
  assert.equal(jump("Home", 30), minute);
});

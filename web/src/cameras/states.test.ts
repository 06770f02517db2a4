import assert from "node:assert/strict";
import { test } from "node:test";
import { pictureMark, recordingMark } from "./states.ts";

test("only a moving picture of a camera that is online is live", () => {
  assert.deepEqual(pictureMark("online", { stalled: false }), { text: "Live", tone: "good" });
  assert.deepEqual(pictureMark("online", { stalled: true }), { text: "Stalled", tone: "warn" });
  assert.deepEqual(pictureMark("online", null), { text: "Waiting" });
  assert.deepEqual(pictureMark("unknown", { stalled: false }), { text: "Unknown" });
});

test("a camera that has only sound waits for no picture", () => {
  assert.deepEqual(pictureMark("sound", null), { text: "Live", tone: "good" });
});

test("a tile says Recording only while footage is written", () => {
  const recorder = { mode: "continuous", active: true, manual: false, error: null } as const;
  assert.equal(recordingMark("online", recorder)?.text, "Recording");
  assert.equal(recordingMark("online", { ...recorder, error: "the disk is full" })?.text, "Not recording");
  assert.equal(recordingMark("online", { ...recorder, active: false }), null);
  for (const state of ["unknown", "offline"] as const) assert.equal(recordingMark(state, recorder), null);
});

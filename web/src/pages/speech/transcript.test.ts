import assert from "node:assert/strict";
import { test } from "node:test";
import { applyChange, type Change, historyLimit, newTranscript, segmentAt, withNewest } from "./transcript.ts";

const said = (start: number, text: string) => ({ start, end: start + 1, text });
const after = (...changes: Change[]) => changes.reduce(applyChange, newTranscript(1, null, false));

test("finals add up and replace the partial", () => {
  const { segments, partial } = after(
    { segments: [said(0, " One.")] },
    { partial: said(2, " Too") },
    { partial: null, segments: [said(2, " Two.")] },
    { partial: said(4, " Hm") },
    { phase: "done" },
  );
  assert.deepEqual(segments, [said(0, " One."), said(2, " Two.")]);
  assert.equal(partial, null);
});

test("a lost connection keeps the last guess, with a warning", () => {
  const { segments, warnings } = after({ partial: said(0, "Half a") }, { phase: "failed" });
  assert.deepEqual(segments, [said(0, " Half a")]);
  assert.equal(warnings.length, 1);
});

test("nothing changes a transcript that has ended", () => {
  assert.equal(after({ phase: "done" }, { phase: "failed" }).phase, "done");
  assert.deepEqual(after({ phase: "cancelled" }, { segments: [said(0, " Late")] }).segments, []);
});

test("the history is bounded, and keeps only what has words", () => {
  const spoken = after({ segments: [said(0, " One.")] });
  const newest = newTranscript(2, null, false);
  assert.deepEqual(withNewest([after({ phase: "failed" }), spoken], newest), [newest, spoken]);
  const full = Array.from({ length: historyLimit }, () => spoken);
  assert.deepEqual(withNewest(full, newest), [newest, ...full.slice(1)]);
});

test("the current segment is the last that has begun", () => {
  const segments = [said(1, "a"), said(5.32, "b")];
  const found = [0, 1, 4, 5.319999, 99].map((seconds) => segmentAt(segments, seconds));
  assert.deepEqual(found, [-1, 0, 0, 1, 1]);
});

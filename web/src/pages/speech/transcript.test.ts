import assert from "node:assert/strict";
import { test } from "node:test";
import { downloaded, newSpeaker, renaming, replacing } from "./corrections.ts";
import { applyChange, type Change, endangered, historyLimit, newTranscript, withNewest } from "./transcript.ts";
import { spread, textOf } from "./words.ts";

const guess = (start: number, text: string) => ({ start, end: start + 1, text });
const said = (start: number, text: string) => ({ start, end: start + 1, words: spread(text, guess(start, text)) });
const after = (...changes: Change[]) => changes.reduce(applyChange, newTranscript(1, null, false));

test("finals add up and replace the partial", () => {
  const { segments, partial } = after(
    { segments: [said(0, " One.")] },
    { partial: guess(2, " Too") },
    { partial: null, segments: [said(2, " Two.")] },
    { partial: guess(4, " Hm") },
    { phase: "done" },
  );
  assert.deepEqual(segments, [said(0, " One."), said(2, " Two.")]);
  assert.equal(partial, null);
});

test("a lost connection keeps the last guess, with a warning", () => {
  const { segments, warnings } = after({ partial: guess(0, "Half a") }, { phase: "failed" });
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

const talk = () => after({ segments: ["A", "B", "A"].map((speaker, at) => ({ ...said(at, " Hm."), speaker })) }, { phase: "done" });

test("live pieces are joined until the sentence ends, the speaker changes or there is a pause", () => {
  const pieces = [said(0, " Ask Mr."), said(1, " Li."), said(2, " Then"), { ...said(3, " no"), speaker: "B" }];
  const { segments } = after(...[...pieces, { ...said(9, " well"), speaker: "B" }].map((one) => ({ segments: [one] })));
  assert.deepEqual(
    segments.map(({ words }) => textOf(words)),
    [" Ask Mr. Li.", " Then", " no", " well"],
  );
});

test("a speaker is renamed everywhere and keeps their colour, and two of one name become one", () => {
  const renamed = renaming("A", "Ada")(talk());
  assert.deepEqual(
    renamed.segments.map(({ speaker }) => speaker),
    ["Ada", "B", "Ada"],
  );
  assert.deepEqual(renamed.speakers, ["Ada", "B"]);
  assert.deepEqual(renaming("B", "Ada")(renamed).speakers, ["Ada"]);
  assert.equal(newSpeaker(["Ada", "Speaker C"]), "Speaker D");
});

test("corrections are unsaved until a download has them, and are not pushed out unasked", () => {
  const before = talk();
  const changed = replacing(0, said(0, " Yes."))(before);
  assert.equal(downloaded(before.segments)(changed).unsaved, true);
  assert.equal(downloaded(changed.segments)(changed).unsaved, false);
  const others = Array.from({ length: historyLimit - 1 }, talk);
  assert.equal(endangered([...others, changed]), changed);
  assert.equal(endangered([changed, ...others]), undefined);
  assert.equal(endangered([after({ phase: "failed" }), ...others.slice(1), changed]), undefined);
});

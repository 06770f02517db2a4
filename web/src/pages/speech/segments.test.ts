import assert from "node:assert/strict";
import { test } from "node:test";
import { placesAt, withSpeakers, withUncovered, withWords } from "./segments.ts";
import { scripts } from "./subtitles.ts";
import { textOf } from "./words.ts";

const word = (text: string, start: number) => ({ word: text, start, end: start + 1 });
/** The second caller talks over the first. */
const call = withWords(
  [
    { start: 1, end: 8, text: " No, no well-known.", channel: 0 },
    { start: 2, end: 4, text: "你好", channel: 1 },
  ],
  [word("No,", 1), word("no", 3), word("well", 5.32), word("-known.", 7), word("你", 2), word("好", 3)],
);

test("words go to their segments by text, and get their spaces back", () => {
  assert.deepEqual(
    call.map(({ words }) => words.map(({ text, start }) => `${text}@${start}`)),
    [
      [" No,@1", " no@3", " well@5.32", "-known.@7"],
      ["你@2", "好@3"],
    ],
  );
});

test("speakers split the words, which keep their times and channels", () => {
  const labelled = withSpeakers(call, [
    { start: 1, end: 2, text: "No,", speaker: "A" },
    { start: 3, end: 8, text: "no well-known.", speaker: "C" },
    { start: 2, end: 4, text: "你好", speaker: "B" },
  ]);
  assert.deepEqual(
    labelled.map(({ speaker, channel, words }) => `${speaker ?? ""} ${channel ?? ""} ${words.length}`),
    ["Speaker A 0 1", "Speaker C 0 3", "Speaker B 1 2"],
  );
  assert.deepEqual(
    labelled.flatMap(({ words }) => words),
    call.flatMap(({ words }) => words),
  );
});

test("no text is lost when the words do not spell it", () => {
  const heard = [{ start: 0, end: 2, text: " One two" }];
  for (const segments of [withWords(heard), withWords(heard, [word("Other", 0)]), withSpeakers(call, heard)]) {
    assert.equal(textOf(segments.flatMap(({ words }) => words)), " One two");
  }
});

test("speech without words gets a row in its place", () => {
  const spans = [0, 9].map((start) => ({ start, end: start + 1 }));
  assert.deepEqual(
    withUncovered(call, spans).map(({ uncovered }) => uncovered ?? false),
    [true, false, false, true],
  );
});

test("the playing word is the last that has begun, for each who is talking", () => {
  const found = [0, 1, 3.5, 5.319999, 99].map((seconds) => placesAt(call, seconds).join(" "));
  assert.deepEqual(found, ["", "0,0", "0,1 1,1", "0,2", "1,1"]);
});

test("a long transcript goes to the server in parts, cut at its longest pause", () => {
  const starts = Array.from({ length: 40 }, (_, index) => 2 * index + (index >= 17 ? 5 : 0));
  const segments = withWords(starts.map((start) => ({ start, end: start + 1, text: " 門", speaker: "A" })));
  const bytes = (script: unknown) => Buffer.byteLength(JSON.stringify(script));
  const [whole] = scripts(segments);
  assert.deepEqual(
    scripts(segments, bytes(whole) - 1).map(({ words }) => words.length),
    [17, 23],
  );
  const small = scripts(segments, 300);
  assert.ok(small.every((script) => bytes(script) <= 300));
  assert.deepEqual(
    small.flatMap(({ words }) => words),
    whole?.words,
  );
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { corrected, textOf } from "./words.ts";

/** Each word takes a second, and a second's pause follows it. */
function spoken(...texts: string[]) {
  const words = texts.map((text, index) => ({ text, start: 2 * index, end: 2 * index + 1 }));
  return { start: 0, end: 2 * texts.length, words };
}
const after = (texts: string[], typed: string) =>
  corrected(spoken(...texts), typed).map(({ text, start, end }) => `${text} ${start}-${end}`);

test("unchanged words keep their times, and changed ones share the time of those they replace", () => {
  assert.deepEqual(after([" ask", " cooper", " netties", " now"], "Ask, Kubernetes\n now!"), [
    " Ask, 0-1",
    " Kubernetes 2-5",
    " now! 6-7",
  ]);
  assert.deepEqual(after([" a", " b", " c"], "a x y c"), [" a 0-1", " x 2-2.5", " y 2.5-3", " c 4-5"]);
});

test("an added word takes the pause, and a removed one moves no other", () => {
  assert.deepEqual(after([" a", " b"], "a x b y"), [" a 0-1", " x 1-2", " b 2-3", " y 3-4"]);
  assert.deepEqual(after([" a", " b", " c"], "a c"), [" a 0-1", " c 4-5"]);
  assert.deepEqual(after([" a"], "  "), []);
});

test("text that is typed where there was none fills the span", () => {
  assert.deepEqual(corrected({ start: 4, end: 6, words: [] }, "hi yo"), [
    { text: " hi", start: 4, end: 5 },
    { text: " yo", start: 5, end: 6 },
  ]);
});

test("a word that the model had in two parts keeps the time of both", () => {
  assert.deepEqual(after([" well", "-known", " fact"], "well-known act"), [" well-known 0-3", " act 4-5"]);
});

test("a script without spaces gains none, and keeps its times", () => {
  const words = corrected(spoken("我们", "今天", "学习。"), "我们明天学习。");
  assert.equal(textOf(words), "我们明天学习。");
  assert.deepEqual(words[1], { text: "明天", start: 2, end: 3 });
  assert.equal(words[2]?.start, 4);
});

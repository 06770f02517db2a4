import assert from "node:assert/strict";
import { test } from "node:test";
import { type Change, newTranscript } from "./transcript.ts";
import { details, fractionDone } from "./wording.ts";

const languages = [{ code: "ht", name: "haitian creole" }];
const at = (change: Change, translated = false) => ({ ...newTranscript(1, null, translated), ...change });

test("progress copes with a length that is unknown or too short", () => {
  const running = (length: number | null) => at({ phase: "transcribing", reached: 30, length });
  assert.deepEqual([120, null, 0, 20].map(running).map(fractionDone), [0.25, null, null, 1]);
  assert.deepEqual(details(running(120), languages), ["0:30 of 2:00"]);
  assert.deepEqual(details(running(null), languages), ["0:30"]);
  assert.deepEqual(details(running(20), languages), ["0:30 of 0:30"]);
});

test("a finished transcript names its length and language", () => {
  const done: Change = { phase: "done", length: 61, language: "ht" };
  assert.deepEqual(details(at(done), languages), ["1:01", "Haitian Creole"]);
  assert.deepEqual(details(at(done, true), languages), ["1:01", "Haitian Creole to English"]);
});

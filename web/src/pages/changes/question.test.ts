import assert from "node:assert/strict";
import { test } from "node:test";
import { parseQuestion, queryOf, type Question } from "./question.ts";

test("the address keeps the whole question", () => {
  const at = Date.parse("2026-03-04T05:06:07Z");
  const period = { start: at - 1000, end: at + 1000 };
  const question: Question = { camera: "a&b", at, spot: [0.1, 0.2, 0.3, 0.4], hold: 10, period };
  assert.deepEqual(parseQuestion(queryOf(question)), question);
});

test("a box is kept within the picture, and nonsense is passed over", () => {
  assert.deepEqual(parseQuestion("box=0.9,-1,0.3,0").spot, [0.7, 0, 0.3, 0.01]);
  assert.deepEqual(parseQuestion("box=1,2,x,4&at=soon&hold=-1&from=2026-01-01"), parseQuestion(""));
});

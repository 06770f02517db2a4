import assert from "node:assert/strict";
import { test } from "node:test";
import type { Problem } from "../api/types.ts";
import { summary, worstFirst } from "./health.ts";

const problems = (["warning", "failure", "warning"] as const).map(
  (severity, index) => ({ severity, kind: `${index}` }) as Problem,
);

test("only the server's own word makes the summary green", () => {
  assert.deepEqual(summary({ status: "ok", problems: [] }), { tone: "good", text: "All is well" });
  assert.deepEqual(summary({ status: "failure", problems }), { tone: "bad", text: "1 failure, 2 warnings" });
  assert.deepEqual(summary(null), { tone: undefined, text: "Health unknown" });
});

test("failures come first, and otherwise the server's order holds", () => {
  assert.deepEqual(
    worstFirst(problems).map(({ kind }) => kind),
    ["1", "0", "2"],
  );
});

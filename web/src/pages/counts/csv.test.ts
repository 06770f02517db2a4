import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDateValue } from "../../time/period.ts";
import { csvText } from "./csv.ts";
import { columnsOf, type Tally } from "./tally.ts";

process.env.TZ = "America/St_Johns";

const day = parseDateValue("2026-11-01") ?? assert.fail();
const porch: Tally = { key: "", camera: "gate", kind: "zone", name: "porch", series: [{ name: "Entries", counts: [0, 3, 4] }] };

test("each bar is a row, in local time, and the hour that comes twice has two", () => {
  const lines = csvText([porch], columnsOf(day, 1), "car", "America/St_Johns").split("\r\n");
  assert.equal(lines.length, 1 + 25 + 1);
  assert.deepEqual(lines.slice(2, 4), [
    "2026-11-01T01:00:00-02:30,America/St_Johns,gate,zone,porch,,car,3",
    "2026-11-01T01:00:00-03:30,America/St_Johns,gate,zone,porch,,car,4",
  ]);
});

test("names stay text in a spreadsheet", () => {
  const row = csvText([{ ...porch, camera: 'a,"b"', name: " =1+1" }], [day], "", "UTC").split("\r\n")[1];
  assert.equal(row, `2026-11-01T00:00:00-02:30,UTC,"a,""b""",zone,"' =1+1",,all,0`);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Window } from "../../api/alerts.ts";
import { changes } from "./patch.ts";
import { describeRule } from "./wording.ts";

test("a patch holds only what differs, and removes what was emptied", () => {
  const before = { zones: ["porch"], cameras: ["gate"], cooldown: "5m" };
  const after = { zones: [], cameras: ["gate"], cooldown: "1m", lines: [], enabled: false, time_zone: "" };
  assert.deepEqual(changes<typeof after | typeof before>(before, after), {
    zones: null,
    cooldown: "1m",
    enabled: false,
  });
});

test("a rule is told in words", () => {
  assert.deepEqual(describeRule({ types: [] }), ["Any raw event", "on any camera"]);
  assert.equal(describeRule({ types: ["visit", "health"] })[0], "A visit or a failure");
  const schedule: Window[] = [{ days: ["sat", "sun"], from: "22:00", to: "06:00" }];
  assert.deepEqual(describeRule({ types: ["zone.enter"], labels: ["person", "car"], zones: ["porch"], schedule }), [
    "Entered a zone",
    "person or car",
    "on any camera",
    "in “porch”",
    "Sat, Sun 22:00–06:00",
  ]);
  assert.deepEqual(describeRule({ types: ["visit"], schedule }, "Europe/Berlin"), [
    "A visit",
    "on any camera",
    "Sat, Sun 22:00–06:00 in Europe/Berlin",
  ]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { alertsText, patchOf, withDefaults } from "./settings.ts";

test("a patch has what differs, and no labels is not the default labels", () => {
  const before = withDefaults("night", { cameras: ["gate"], zones: ["porch"] });
  assert.deepEqual(patchOf(before, before), {});
  const after = { ...before, labels: [], cameras: [], triggers: false };
  assert.deepEqual(patchOf(before, after), { labels: [], cameras: null, triggers: false });
});

test("a mode says what it alerts on", () => {
  assert.equal(alertsText(withDefaults("home")), "Alerts: doorbells and sensors · watchwords");
  const quiet = { triggers: false, watchwords: false };
  assert.equal(alertsText(withDefaults("home", quiet)), "No alerts");
  assert.equal(alertsText(withDefaults("away", { ...quiet, zones: ["a", "b"] })), "Alerts: person in “a” or “b”");
});

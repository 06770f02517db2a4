import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiError } from "./client.ts";

const refusal = (param: string, reason: string, joint = ": ") => new ApiError(param + joint + reason, 400, param);

test("a field's label takes the place of its key", () => {
  const cooldown = refusal("rules.a.b: c.cooldown", "must be a duration");
  assert.equal(cooldown.about("Cool-down"), "Cool-down must be a duration.");
  assert.equal(refusal("name", "is too long", " ").about("Title"), "Title is too long.");
  assert.equal(refusal("mqtt.url", "the host is unknown").about("URL"), "URL: the host is unknown.");
});

test("a refusal that belongs to no field names no key either", () => {
  const told = (param: string, reason: string) => refusal(param, reason).message;
  assert.equal(told("rules.night", "can never fire"), "This rule can never fire.");
  assert.equal(told("rules.night.types", "takes a or b"), "Events: takes a or b.");
  assert.equal(told("rules.a.b.webhooks", "still names it"), "The rule “a.b” still names it.");
  assert.equal(told("rules.night.schedule.from", "must be a time"), "Schedule must be a time.");
  assert.equal(told("zones.porch.polygon", "the points lie on one line"), "The outline: the points lie on one line.");
  assert.equal(told("detector.region.min_score", "must be from 0 to 1"), "Min score must be from 0 to 1.");
});

test("a message that does not begin with its key is kept whole", () => {
  assert.equal(new ApiError("names are taken", 400, "name").about("Name"), "Names are taken.");
  assert.equal(new ApiError("The two passwords differ.", 400, "again").about("Repeat it"), "The two passwords differ.");
});

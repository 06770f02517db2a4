import assert from "node:assert/strict";
import { test } from "node:test";
import { chipsOf, parseFilters, searchHref } from "./filters.ts";
import { understand } from "./understand.ts";

process.env.TZ = "Europe/Berlin";

// A Monday. The clocks went back the day before.
const now = Date.parse("2026-10-26T15:00:00+01:00");
const names = { cameras: ["gate", "front", "Front-Door", "a(b"], zones: ["porch"], labels: ["fox"] };
const read = (typed: string) => understand(typed, names, now);

test("colours, labels and days", () => {
  const yesterday = { from: "2026-10-24T22:00:00.000Z", to: "2026-10-25T23:00:00.000Z" };
  assert.deepEqual(read("Red car yesterday"), { colour: "red", label: "car", ...yesterday });
  assert.deepEqual(read("big silver lorries on Sunday"), { size: "large", colour: "grey", label: "truck", ...yesterday });
  assert.deepEqual(read("foxes last night"), { label: "fox", from: "2026-10-25T17:00:00.000Z", to: "2026-10-26T06:00:00.000Z" });
  assert.deepEqual(read("past 2 hours"), { from: "2026-10-26T12:00:00.000Z", to: "" });
  assert.deepEqual(read("yesterday after 2pm before 16:30"), { from: "2026-10-25T13:00:00.000Z", to: "2026-10-25T15:30:00.000Z" });
});

test("names, directions and stays", () => {
  assert.deepEqual(read("people at the front door going left to right for over 2 min"), {
    label: "person",
    camera: "Front-Door",
    direction: "right",
    min_stay: "120",
  });
  assert.deepEqual(read("a(b porch under 10s"), { camera: "a(b", zone: "porch", max_stay: "10" });
});

test("quoted and unknown words were spoken", () => {
  assert.deepEqual(read("person gate 'parcel'"), { label: "person", camera: "gate", q: "parcel" });
  assert.deepEqual(read("“red car” don't"), { q: `"red car" don't` });
  assert.deepEqual(read("'it's here' 2026-02-30"), { q: `"it's here" 2026-02-30` });
});

test("filters outlive the address, and a camera takes its area with it", () => {
  const filters = { camera: "a&b", area: "0,0,1,1", q: '"50% off"' };
  assert.deepEqual(parseFilters(searchHref(filters).replace("#/search?", "")), filters);
  assert.equal(searchHref({ ...filters, ...chipsOf(filters)[0]?.removal }), searchHref({ q: filters.q }));
});

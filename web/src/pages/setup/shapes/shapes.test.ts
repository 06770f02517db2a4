import assert from "node:assert/strict";
import { test } from "node:test";
import type { Camera, Point } from "../../../api/types.ts";
import { crossesItself, hasArea, middle, rectangle, shifted, snapped } from "./outline.ts";
import { freeName, maskedLabel, relabelling, renaming, reshaping, shapesOf } from "./shapes.ts";

const square = rectangle([0.2, 0.2], [0.4, 0.4]);
const strip = rectangle([0, 0], [1, 0.1]);
const settings: Partial<Camera> = {
  zones: { "Zone 1": { polygon: square, dwell: "5s" }, "Zone 3": { polygon: strip } },
  privacy_masks: [square, strip],
  labels: ["unknown", "car", "traffic light"],
  objects: { "traffic light": { masks: [square, strip] } },
};
const camera = settings as Camera;

test("a new shape takes the first free name", () => {
  assert.deepEqual([freeName(camera, "zone"), freeName(camera, "privacy")], ["Zone 2", "Privacy mask 3"]);
});

test("masks are added, changed and deleted by their place in the list", () => {
  const mask = (number: number) => ({ kind: "privacy", name: `Privacy mask ${number}` }) as const;
  assert.deepEqual(shapesOf(camera).at(-3), { ...mask(2), points: strip });
  assert.deepEqual(reshaping(camera, mask(1), null), { privacy_masks: [strip] });
  assert.deepEqual(reshaping(camera, mask(1), strip), { privacy_masks: [strip, strip] });
  assert.deepEqual(reshaping(camera, mask(3), square), { privacy_masks: [square, strip, square] });
  assert.deepEqual(reshaping(camera, { kind: "motion", name: "Motion mask 1" }, strip), { motion: { masks: [strip] } });
});

test("a label mask is kept with its label, and can be handed to another", () => {
  const mask = { kind: "label" as const, name: "No traffic light 2", points: strip };
  assert.deepEqual([shapesOf(camera).at(-1), maskedLabel(mask)], [mask, "traffic light"]);
  assert.deepEqual(relabelling(camera, mask, { kind: "label", name: freeName(camera, "label") }), {
    objects: { "traffic light": { masks: [square] }, car: { masks: [strip] } },
  });
});

test("a renamed zone keeps its options, and never replaces another", () => {
  const zone = { kind: "zone", name: "Zone 1" } as const;
  assert.deepEqual(renaming(camera, zone, "constructor"), {
    zones: { "Zone 1": null, constructor: { polygon: square, dwell: "5s" } },
  });
  for (const name of ["Zone 3", ""]) assert.ok(renaming(camera, zone, name) instanceof Error);
});

test("a shape pushed against the edge keeps its form", () => {
  assert.deepEqual(shifted(square, [-0.5, 0.9]), rectangle([0, 0.8], [0.2, 1]));
});

test("a point near or past the edge lands on it", () => {
  const size = { width: 1000, height: 500 };
  assert.deepEqual(snapped([0.004, 1.2], size, 5), [0, 1]);
  assert.deepEqual(snapped([0.006, 0.123456], size, 5), [0.006, 0.1235]);
});

test("flat and tangled outlines are told from sound ones", () => {
  const [a, b, c, d] = square as [Point, Point, Point, Point];
  assert.deepEqual([[], [a, c], [a, middle([a, c]), c], square].map(hasArea), [false, false, false, true]);
  assert.deepEqual([square, [a, b, middle(square), c, d], [a, c, b, d]].map(crossesItself), [false, false, true]);
});

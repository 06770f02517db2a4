import type { Camera, Point } from "../../api/types.ts";
import type { Patch } from "./merge-patch.ts";

function turnedPoint([x, y]: Point, degrees: number): Point {
  // Rounded, so that a turn and a turn back give the same numbers.
  return degrees === 0 ? [x, y] : turnedPoint([Number((1 - y).toFixed(6)), x], degrees - 90);
}

/** The patch that sets the rotation, and turns every shape with the picture, so that each keeps its place. */
export function rotating(camera: Camera, rotate: number): Patch {
  const degrees = (rotate - (camera.rotate ?? 0) + 360) % 360;
  const turn = (point: Point) => turnedPoint(point, degrees);
  const turnAll = (masks: Point[][]) => masks.map((mask) => mask.map(turn));
  const zones = Object.entries(camera.zones ?? {});
  const lines = Object.entries(camera.lines ?? {});
  const patch: Patch = { rotate };
  if (zones.length > 0) patch.zones = Object.fromEntries(zones.map(([name, { polygon }]) => [name, { polygon: polygon.map(turn) }]));
  if (lines.length > 0) {
    patch.lines = Object.fromEntries(lines.map(([name, { from, to }]) => [name, { from: turn(from), to: turn(to) }]));
  }
  if (camera.motion?.masks) patch.motion = { masks: turnAll(camera.motion.masks) };
  if (camera.privacy_masks) patch.privacy_masks = turnAll(camera.privacy_masks);
  return patch;
}

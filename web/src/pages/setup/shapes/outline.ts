// Geometry in fractions of the picture.

import type { Point } from "../../../api/types.ts";
import type { Size } from "../../../overlay/geometry.ts";

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
/** Finer than a pixel of an 8K picture. */
const tidy = (value: number) => Math.round(clamp(value, 0, 1) * 10_000) / 10_000;

export const pixelsBetween = (a: Point, b: Point, { width, height }: Size) =>
  Math.hypot((a[0] - b[0]) * width, (a[1] - b[1]) * height);

/** A point near the picture's edge goes onto it, as a mask must leave no sliver. */
export function snapped([x, y]: Point, { width, height }: Size, reach: number): Point {
  const snap = (value: number, length: number) =>
    value * length < reach ? 0 : (1 - value) * length < reach ? 1 : tidy(value);
  return [snap(x, width), snap(y, height)];
}

/** Moves the points together, no further than keeps all of them in the picture. */
export function shifted(points: Point[], by: Point): Point[] {
  const allowed = (axis: 0 | 1) => {
    const values = points.map((point) => point[axis]);
    return clamp(by[axis], -Math.min(...values), 1 - Math.max(...values));
  };
  const [dx, dy] = [allowed(0), allowed(1)];
  return points.map(([x, y]) => [tidy(x + dx), tidy(y + dy)]);
}

export function middle(points: Point[]): Point {
  const mean = (axis: 0 | 1) => tidy(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return [mean(0), mean(1)];
}

export const rectangle = (a: Point, b: Point): Point[] => [a, [b[0], a[1]], b, [a[0], b[1]]];

export const edgesOf = (polygon: Point[]) =>
  polygon.map((point, index): [Point, Point] => [point, polygon[(index + 1) % polygon.length] ?? point]);

/** Twice the signed area of the triangle. */
const turn = (a: Point, b: Point, c: Point) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

export function hasArea(polygon: Point[]): boolean {
  const [first] = polygon;
  return first !== undefined && edgesOf(polygon).some(([a, b]) => Math.abs(turn(first, a, b)) > 1e-5);
}

export function crossesItself(polygon: Point[]): boolean {
  const edges = edgesOf(polygon);
  const parts = ([a, b]: [Point, Point], [c, d]: [Point, Point]) => turn(a, b, c) * turn(a, b, d) < -1e-12;
  return edges.some((edge, index) => edges.slice(index + 2).some((other) => parts(edge, other) && parts(other, edge)));
}

const arrows = new Map<string, Point>([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);

/** How far an arrow key moves a point. */
export function stepOf({ key, shiftKey }: Pick<KeyboardEvent, "key" | "shiftKey">): Point | null {
  const arrow = arrows.get(key);
  const length = shiftKey ? 0.05 : 0.005;
  return arrow ? [arrow[0] * length, arrow[1] * length] : null;
}

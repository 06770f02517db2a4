import type { Direction, Line, Point } from "../api/types.ts";

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  left: number;
  top: number;
}

/** Where `object-fit: contain` puts a picture. */
export function letterbox(picture: Size, space: Size): Rect {
  const scale = Math.min(space.width / picture.width, space.height / picture.height);
  const width = picture.width * scale;
  const height = picture.height * scale;
  return { left: (space.width - width) / 2, top: (space.height - height) / 2, width, height };
}

export function overlap(a: Rect, b: Rect): boolean {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

/** The unit vector of a crossing. A line's left and right are the viewer's when it runs from top to bottom. */
export function crossingVector({ from, to }: Line, direction: Direction, picture: Size): Point {
  const dx = (to[0] - from[0]) * picture.width;
  const dy = (to[1] - from[1]) * picture.height;
  const scale = (direction === "left_to_right" ? 1 : -1) / Math.hypot(dx, dy);
  return [dy * scale, -dx * scale];
}

import type { Size } from "../../../overlay/geometry.ts";

export interface Place extends Size {
  left: number;
  top: number;
}

const overlap = (a: Place, b: Place) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

/** Moves tags into the picture, and leaves out each that would cover an earlier one. */
export function placeTags<Tag extends Place>(tags: Tag[], picture: Size): Tag[] {
  const placed: Tag[] = [];
  for (const tag of tags) {
    const width = Math.min(tag.width, picture.width);
    const left = Math.max(0, Math.min(tag.left, picture.width - width));
    const top = Math.max(0, Math.min(tag.top, picture.height - tag.height));
    const inside = { ...tag, left, top, width };
    if (!placed.some((other) => overlap(inside, other))) placed.push(inside);
  }
  return placed;
}

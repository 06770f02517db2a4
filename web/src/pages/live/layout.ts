import type { Size } from "../../overlay/geometry.ts";

// The style sheet has the same two lengths.
export const gap = 12;
export const captionHeight = 40;
const minTileWidth = 300;

/** The largest tiles that all fit the space; if those would be too small, tiles that fill its width and scroll. */
export function arrange(count: number, aspect: number, space: Size): { columns: number; width: number } {
  const widthFor = (columns: number) => (space.width - gap * (columns - 1)) / columns;
  let best = { columns: 1, width: 0 };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const pictureHeight = (space.height - gap * (rows - 1)) / rows - captionHeight;
    const width = Math.floor(Math.min(widthFor(columns), pictureHeight * aspect));
    if (width > best.width) best = { columns, width };
  }
  if (count === 1 || best.width >= minTileWidth) return best;
  const columns = Math.max(1, Math.floor((space.width + gap) / (minTileWidth + gap)));
  return { columns, width: Math.floor(widthFor(columns)) };
}

import type { Size } from "../../overlay/geometry.ts";

export interface WallLayout {
  columns: number;
  rows: number;
  /** This many of the first cameras take two cells by two. */
  enlarged: number;
}

const mostEnlarged = 2;

/** The grid with the largest cells in which all fit. Among few cameras, enlarging one would gain it nothing. */
export function layOutWall(count: number, active: number, aspect: number, space: Size): WallLayout {
  const enlarged = count > 2 && active < count ? Math.min(active, mostEnlarged) : 0;
  let best = { columns: 1, rows: 1, width: -1 };
  for (let columns = Math.max(2 * enlarged, 1); columns <= count + 3 * enlarged; columns++) {
    const rows = Math.max(Math.ceil((count + 3 * enlarged) / columns), enlarged > 0 ? 2 : 1);
    const width = Math.min(space.width / columns, (space.height / rows) * aspect);
    if (width > best.width) best = { columns, rows, width };
  }
  return { columns: best.columns, rows: best.rows, enlarged };
}

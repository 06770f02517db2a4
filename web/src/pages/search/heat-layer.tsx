import { useEffect, useRef } from "preact/hooks";
import type { Schemas } from "../../api/types.ts";

/** One pixel for each cell, which the browser smooths as it stretches them. */
export function HeatLayer({ map: { cells, columns, rows } }: { map: Schemas["HeatMap"] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    const most = Math.max(...cells);
    context.clearRect(0, 0, columns, rows);
    cells.forEach((count, cell) => {
      if (count === 0) return;
      // The root keeps a rare way visible beside a busy one.
      const heat = most === 1 ? 1 : Math.sqrt((count - 1) / (most - 1));
      context.fillStyle = `hsl(${240 * (1 - heat)} 100% 50% / ${0.45 + 0.35 * heat})`;
      context.fillRect(cell % columns, Math.floor(cell / columns), 1, 1);
    });
  }, [cells, columns, rows]);
  return <canvas ref={canvas} width={columns} height={rows} aria-hidden="true" />;
}

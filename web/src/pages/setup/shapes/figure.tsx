import type { Point } from "../../../api/types.ts";
import { crossingVector, type Size } from "../../../overlay/geometry.ts";
import { middle } from "./outline.ts";
import type { Kind } from "./shapes.ts";

export const placeAt = ([x, y]: Point) => ({ left: `${x * 100}%`, top: `${y * 100}%` });

/** A finger is less exact than a mouse. In pixels. */
export const reachOf = ({ pointerType }: PointerEvent) => (pointerType === "touch" ? 10 : 5);

/** Points the way of `left_to_right`. */
function arrowPath([from, to]: Point[], size: Size): string {
  if (!from || !to) return "";
  const [dx, dy] = crossingVector({ from, to }, "left_to_right", size);
  const [x, y] = middle([from, to]);
  const at = (ahead: number, aside: number) =>
    `${x * size.width + ahead * dx - aside * dy} ${y * size.height + ahead * dy + aside * dx}`;
  return Number.isFinite(dx + dy) ? `M${at(0, 0)}L${at(30, 0)}M${at(22, 7)}L${at(30, 0)}L${at(22, -7)}` : "";
}

interface Props {
  kind: Kind;
  points: Point[];
  size: Size;
  chosen?: boolean;
  onPointerDown?: (event: PointerEvent) => void;
}

/** One shape, in an SVG whose units are pixels. */
export function Figure({ kind, points, size, chosen, onPointerDown }: Props) {
  if (points.length === 0 || size.width === 0) return null;
  const corners = points.map(([x, y]) => `${x * size.width} ${y * size.height}`).join("L");
  const path = `M${corners}${kind === "line" ? arrowPath(points, size) : "Z"}`;
  return (
    <g class={chosen ? "figure-shape chosen" : "figure-shape"} data-kind={kind} onPointerDown={onPointerDown}>
      <path class="reach" d={path} />
      <path class="shadow" d={path} />
      <path class="edge" d={path} />
    </g>
  );
}

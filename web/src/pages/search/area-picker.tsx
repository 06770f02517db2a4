import type { TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";
import type { Box, Point } from "../../api/types.ts";
import { clamp } from "../../time/period.ts";

const least = 0.02;
const arrows: Record<string, Point> = {
  ArrowLeft: [-0.05, 0],
  ArrowRight: [0.05, 0],
  ArrowUp: [0, -0.05],
  ArrowDown: [0, 0.05],
};

function pointOf({ currentTarget, clientX, clientY }: TargetedPointerEvent<HTMLElement>): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

const boxBetween = ([x, y]: Point, [toX, toY]: Point): Box => [
  Math.min(x, toX),
  Math.min(y, toY),
  Math.abs(toX - x),
  Math.abs(toY - y),
];

/** Lies over a picture, and takes a box from the pointer or the arrow keys. */
export function AreaPicker({ area, onChange }: { area: Box | null; onChange: (area: Box) => void }) {
  const [drag, setDrag] = useState<[from: Point, to: Point] | null>(null);
  const shown = drag ? boxBetween(...drag) : area;

  function finish(event: TargetedPointerEvent<HTMLElement>) {
    const box = drag && boxBetween(drag[0], pointOf(event));
    if (box && box[2] >= least && box[3] >= least) onChange(box);
    setDrag(null);
  }

  function nudge(event: KeyboardEvent) {
    const step = arrows[event.key];
    if (!step) return;
    event.preventDefault();
    const [left, top, width, height] = area ?? [0.4, 0.4, 0.2, 0.2];
    onChange(
      event.shiftKey
        ? [left, top, clamp(width + step[0], least, 1 - left), clamp(height + step[1], least, 1 - top)]
        : [clamp(left + step[0], 0, 1 - width), clamp(top + step[1], 0, 1 - height), width, height],
    );
  }

  return (
    <div
      class="area-picker"
      role="application"
      tabIndex={0}
      aria-label="Area to search. The arrow keys move it, and with Shift they change its size."
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag([pointOf(event), pointOf(event)]);
      }}
      onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
      onPointerUp={finish}
      onPointerCancel={() => setDrag(null)}
      onKeyDown={nudge}
    >
      {shown && (
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <rect x={shown[0]} y={shown[1]} width={shown[2]} height={shown[3]} />
        </svg>
      )}
    </div>
  );
}

import { useEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../../../api/types.ts";
import { useSize } from "../../../ui/hooks.ts";
import { Figure, placeAt, reachOf } from "./figure.tsx";
import { pixelsBetween, rectangle, shifted, snapped, stepOf } from "./outline.ts";
import { kindNames } from "./shapes.ts";
import type { Draft, Sketch } from "./use-sketch.ts";

/** A press that travels this many pixels is a drag. */
const dragPixels = 16;

function pointOf({ clientX, clientY }: PointerEvent, canvas: Element): Point {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

/** Draws a new shape: a point for each click, or all of it with one drag. */
export function DrawCanvas({ sketch, draft }: { sketch: Sketch; draft: Draft }) {
  const { kind, points } = draft;
  const canvas = useRef<HTMLDivElement>(null);
  const size = useSize(canvas);
  const [cursor, setCursor] = useState<Point>(points.at(-1) ?? [0.5, 0.5]);
  const [pressed, setPressed] = useState<Point | null>(null);
  useEffect(() => canvas.current?.focus({ preventScroll: true }), []);

  function dragged(to: Point): Point[] | null {
    if (!pressed || points.length > 0 || pixelsBetween(pressed, to, size) < dragPixels) return null;
    return kind === "line" ? [pressed, to] : rectangle(pressed, to);
  }

  /** A point on the first or the last one closes the outline, which also serves a double click. */
  function place(point: Point, reach: number) {
    const ends = [points[0], points.at(-1)];
    const longer = { kind, points: [...points, point] };
    if (ends.some((end) => end && pixelsBetween(end, point, size) <= reach)) sketch.finish(draft);
    else if (kind === "line" && points.length > 0) sketch.finish({ kind, points: longer.points.slice(-2) });
    else sketch.setDraft(longer);
  }

  function follow(event: PointerEvent & { currentTarget: Element }): Point {
    const point = snapped(pointOf(event, event.currentTarget), size, reachOf(event));
    setCursor(point);
    return point;
  }

  function onPointerDown(event: PointerEvent & { currentTarget: Element }) {
    if (!event.isPrimary || event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setPressed(follow(event));
  }

  function onPointerUp(event: PointerEvent & { currentTarget: Element }) {
    if (!event.isPrimary || !pressed) return;
    const point = follow(event);
    const whole = dragged(point);
    setPressed(null);
    if (whole) sketch.finish({ kind, points: whole });
    else place(point, 2 * reachOf(event));
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = stepOf(event);
    const undoes = event.key === "Backspace" || (event.key === "z" && (event.ctrlKey || event.metaKey));
    if (step) setCursor((old) => shifted([old], step)[0] ?? old);
    else if (event.key === " ") place(cursor, 0);
    else if (event.key === "Enter") sketch.finish(draft);
    else if (event.key === "Escape") sketch.setDraft(null);
    else if (undoes) sketch.setDraft({ kind, points: points.slice(0, -1) });
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={canvas}
      class="canvas drawing"
      role="application"
      aria-label={`New ${kindNames[kind].toLowerCase()}`}
      aria-describedby="canvas-help"
      tabIndex={0}
      data-kind={kind}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => event.isPrimary && follow(event)}
      onPointerUp={onPointerUp}
      onPointerCancel={() => setPressed(null)}
      onKeyDown={onKeyDown}
    >
      <svg aria-hidden="true">
        {sketch.shapes.map((shape) => (
          <Figure key={`${shape.kind} ${shape.name}`} kind={shape.kind} points={shape.points} size={size} />
        ))}
        <Figure kind={kind} points={dragged(cursor) ?? [...points, cursor]} size={size} chosen />
      </svg>
      {points.map((point, index) => (
        <span key={index} class="grip" style={placeAt(point)} />
      ))}
      <span class="crosshair" style={placeAt(cursor)} />
    </div>
  );
}

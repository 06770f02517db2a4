import { useEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../../../api/types.ts";
import { useSize } from "../../../ui/hooks.ts";
import { Icon } from "../../../ui/icon.tsx";
import { Figure, placeAt, reachOf } from "./figure.tsx";
import { edgesOf, middle, pixelsBetween, shifted, snapped, stepOf } from "./outline.ts";
import { isSame, type Shape } from "./shapes.ts";
import type { Sketch } from "./use-sketch.ts";

/** A shorter edge has no room for a handle between its corners. */
const splittablePixels = 64;

interface Drag {
  /** In the window's pixels, so that a shift of the layout is not taken for a drag. */
  start: Point;
  before: Point[];
  /** Null moves the whole shape. */
  corner: number | null;
  /** Null until the pointer has really moved. */
  now: Point[] | null;
}

const topOf = (points: Point[]) => points.reduce((top, point) => (point[1] < top[1] ? point : top));
const percent = (fraction: number) => `${Math.round(fraction * 1000) / 10}%`;

/** Chooses a shape, and moves it or its corners. */
export function EditCanvas({ sketch }: { sketch: Sketch }) {
  const { chosen, corner: activeCorner, touchCorner } = sketch;
  const canvas = useRef<HTMLDivElement>(null);
  const size = useSize(canvas);
  const [drag, setDrag] = useState<Drag | null>(null);
  const pointsOf = (shape: Shape) => (isSame(shape, chosen) ? (drag?.now ?? drag?.before) : null) ?? shape.points;
  const points = chosen ? pointsOf(chosen) : [];

  // The canvas that drew the shape had the focus, and is gone.
  useEffect(() => {
    if (document.activeElement === document.body && canvas.current?.tabIndex === 0)
      canvas.current.focus({ preventScroll: true });
  }, []);

  function press(event: PointerEvent, shape: Shape, corner: number | null, before = shape.points) {
    event.stopPropagation();
    if (!canvas.current || !event.isPrimary || event.button !== 0) return;
    const wasChosen = isSame(shape, chosen);
    if (!wasChosen) sketch.choose(shape);
    touchCorner(corner);
    // A finger that lands on another shape may be scrolling the page.
    if (!wasChosen && event.pointerType === "touch") return;
    canvas.current.setPointerCapture(event.pointerId);
    setDrag({ start: [event.clientX, event.clientY], before, corner, now: before === shape.points ? null : before });
  }

  function dragTo(event: PointerEvent): Point[] | null {
    if (!drag) return null;
    const { start, before, corner } = drag;
    // By the distance travelled, so that a corner does not jump under the finger.
    const [across, down] = [event.clientX - start[0], event.clientY - start[1]];
    if (Math.hypot(across, down) < 3) return drag.now;
    const [dx, dy] = [across / size.width, down / size.height];
    if (corner === null) return shifted(before, [dx, dy]);
    return before.map(([x, y], index) => (index === corner ? snapped([x + dx, y + dy], size, reachOf(event)) : [x, y]));
  }

  function release(event: PointerEvent) {
    if (!event.isPrimary) return;
    const moved = dragTo(event);
    if (chosen && moved) sketch.reshape(chosen, moved);
    setDrag(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!chosen) return;
    const step = stepOf(event);
    if (step) {
      const moved =
        activeCorner === null
          ? shifted(points, step)
          : points.flatMap((point, index) => (index === activeCorner ? shifted([point], step) : [point]));
      sketch.reshape(chosen, moved, true);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      if (activeCorner === null) sketch.remove(chosen);
      else sketch.removeCorner();
      canvas.current?.focus();
    } else if (event.key === "Escape") {
      if (drag) setDrag(null);
      else sketch.choose(null);
      canvas.current?.focus();
    } else return;
    event.preventDefault();
  }

  function handles(shape: Shape) {
    return edgesOf(points).flatMap(([point, next], index) => {
      const half = middle([point, next]);
      const split = points.toSpliced(index + 1, 0, half);
      const splittable = shape.kind !== "line" && !drag?.now && pixelsBetween(point, next, size) >= splittablePixels;
      return [
        <button
          key={`corner ${index}`}
          type="button"
          class={index === activeCorner ? "grip active" : "grip"}
          style={placeAt(point)}
          aria-label={`Point ${index + 1}, ${percent(point[0])} across, ${percent(point[1])} down`}
          onFocus={() => touchCorner(index)}
          onPointerDown={(event) => press(event, shape, index)}
        />,
        splittable && (
          <button
            key={`edge ${index}`}
            type="button"
            class="grip split"
            style={placeAt(half)}
            aria-label={`Add a point after point ${index + 1}`}
            onPointerDown={(event) => press(event, shape, index + 1, split)}
            onClick={({ detail }) => {
              // A pointer has added it already.
              if (detail > 0) return;
              sketch.reshape(shape, split);
              touchCorner(index + 1);
              canvas.current?.focus();
            }}
          >
            <Icon name="add" />
          </button>
        ),
      ];
    });
  }

  // The chosen shape lies on top, and thin lines lie over areas.
  const height = (shape: Shape) => (shape.kind === "line" ? 2 : Number(isSame(shape, chosen)));
  return (
    <div
      ref={canvas}
      class={chosen ? "canvas editing" : "canvas"}
      role="application"
      aria-label={chosen ? `Move ${chosen.name}` : "Shapes on the picture"}
      aria-describedby="canvas-help"
      tabIndex={chosen ? 0 : -1}
      data-kind={chosen?.kind}
      onPointerDown={() => sketch.choose(null)}
      onPointerMove={(event) => drag && event.isPrimary && setDrag({ ...drag, now: dragTo(event) })}
      onPointerUp={release}
      onPointerCancel={() => setDrag(null)}
      onKeyDown={onKeyDown}
      onKeyUp={({ key, target }) => key === "Tab" && target === canvas.current && touchCorner(null)}
    >
      <svg aria-hidden="true">
        {sketch.shapes
          .toSorted((a, b) => height(a) - height(b))
          .map((shape) => (
            <Figure
              key={`${shape.kind} ${shape.name}`}
              kind={shape.kind}
              points={pointsOf(shape)}
              size={size}
              chosen={isSame(shape, chosen)}
              onPointerDown={(event) => press(event, shape, null)}
            />
          ))}
      </svg>
      {sketch.shapes.map((shape) => {
        const [x, y] = topOf(pointsOf(shape));
        return (
          <bdi
            key={`${shape.kind} ${shape.name}`}
            class={x > 0.7 ? "tag leftward" : "tag"}
            data-kind={shape.kind}
            style={placeAt([x, y])}
            aria-hidden="true"
          >
            {shape.name}
          </bdi>
        );
      })}
      {chosen && handles(chosen)}
    </div>
  );
}

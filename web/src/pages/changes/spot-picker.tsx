import { useId, useState } from "preact/hooks";
import { clamp } from "../../time/period.ts";
import { fitted, leastSide, type Spot } from "./question.ts";

type Corner = [number, number];

const arrows: Record<string, Corner | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function Outline({ spot }: { spot: readonly number[] }) {
  const [left, top, width, height] = spot.map((fraction) => `${100 * fraction}%`);
  return <span class="spot" style={{ left, top, width, height }} />;
}

function cornerOf(event: PointerEvent & { currentTarget: HTMLElement }): Corner {
  const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
  return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
}

const between = ([x, y]: Corner, [u, v]: Corner): Spot => [Math.min(x, u), Math.min(y, v), Math.abs(x - u), Math.abs(y - v)];

/** A picture on which a box is drawn by dragging, or by the arrow keys. */
export function SpotPicker({ url, spot, onChange }: { url: string; spot: Spot | null; onChange: (spot: Spot) => void }) {
  const hint = useId();
  const [anchor, setAnchor] = useState<Corner | null>(null);
  // The address changes only when the drag or the key ends, as browsers limit how often it may.
  const [draft, setDraft] = useState<{ over: Spot | null; spot: Spot } | null>(null);
  const shown = draft?.over === spot ? draft.spot : spot;

  function press(event: KeyboardEvent) {
    const arrow = arrows[event.key];
    if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [x, y] = [arrow[0] * leastSide, arrow[1] * leastSide];
    const [left, top, width, height] = shown ?? [0.45, 0.45, 0.1, 0.1];
    const moved: Spot = event.shiftKey ? [left, top, width + x, height + y] : [left + x, top + y, width, height];
    setDraft({ over: spot, spot: fitted(moved) });
  }

  return (
    <div class="spot-picker">
      <div
        class="spot-picture"
        role="application"
        aria-label="The spot to search"
        aria-describedby={hint}
        tabIndex={0}
        onKeyDown={press}
        onKeyUp={(event) => arrows[event.key] && shown && onChange(shown)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(cornerOf(event));
        }}
        onPointerMove={(event) => anchor && setDraft({ over: spot, spot: between(anchor, cornerOf(event)) })}
        onPointerUp={(event) => {
          const drawn = anchor && between(anchor, cornerOf(event));
          setAnchor(null);
          if (drawn && Math.min(drawn[2], drawn[3]) >= leastSide) onChange(fitted(drawn));
          else setDraft(null);
        }}
        onPointerCancel={() => {
          setAnchor(null);
          setDraft(null);
        }}
      >
        <img src={url} alt="" draggable={false} />
        {shown && <Outline spot={shown} />}
      </div>
      <p id={hint} class="hint">
        Drag a box closely round the thing, or round the place where it was. The arrow keys move the box, and with Shift
        they size it.
      </p>
    </div>
  );
}

import { clamp, type Period, second } from "../../time/period.ts";
import { timeText } from "../../time/wording.ts";
import { arrowStep } from "./keys.ts";
import { placed } from "./lanes.tsx";
import { fractionAlong } from "./use-gestures.ts";
import { timeAt } from "./view.ts";

interface Props {
  view: Period;
  range: Period;
  onChange: (range: Period) => void;
  onScrub: (time: number | null) => void;
}

/** The selected range on the timeline, with a handle at each end. */
export function RangeHandles({ view, range, onChange, onScrub }: Props) {
  function handle(edge: keyof Period) {
    const [low, high] = edge === "start" ? [view.start, range.end - second] : [range.start + second, view.end];
    if (range[edge] < view.start || range[edge] > view.end) return null;

    function move(wanted: number): number {
      const time = Math.round(clamp(wanted, low, high));
      onChange({ ...range, [edge]: time });
      return time;
    }

    return (
      <div
        class="handle"
        style={{ left: placed(view, { ...range, start: range[edge] }).left }}
        role="slider"
        tabIndex={0}
        aria-label={`Range ${edge}`}
        aria-valuemin={Math.round((low - view.start) / second)}
        aria-valuemax={Math.round((high - view.start) / second)}
        aria-valuenow={Math.round((range[edge] - view.start) / second)}
        aria-valuetext={timeText(range[edge])}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          if (!currentTarget.hasPointerCapture(pointerId)) return;
          onScrub(move(timeAt(view, fractionAlong(currentTarget.parentElement, clientX))));
        }}
        onLostPointerCapture={() => onScrub(null)}
        onKeyDown={(event) => {
          const step = arrowStep(event, view);
          if (step === 0) return;
          event.preventDefault();
          move(range[edge] + step);
        }}
      />
    );
  }

  const shown = { start: clamp(range.start, view.start, view.end), end: clamp(range.end, view.start, view.end) };
  return (
    <>
      <div class="selection" style={placed(view, shown)} />
      {handle("start")}
      {handle("end")}
    </>
  );
}

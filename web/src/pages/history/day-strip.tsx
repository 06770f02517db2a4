import type { Coverage } from "../../api/history.ts";
import { lengthOf, type Period } from "../../time/period.ts";
import { Bars, placed } from "./lanes.tsx";
import { fractionAlong } from "./use-gestures.ts";
import { timeAt, type Zoom, zoomTo } from "./view.ts";

interface Props {
  day: Period;
  view: Period;
  width: number;
  coverage: Coverage | null;
  onZoom: (zoom: Zoom) => void;
}

/** The whole day in small, with a frame round the part in view. Pressing or dragging moves the frame. */
export function DayStrip({ day, view, width, coverage, onZoom }: Props) {
  function pan({ currentTarget, clientX }: PointerEvent) {
    onZoom(zoomTo(day, lengthOf(view), timeAt(day, fractionAlong(currentTarget, clientX)), 0.5));
  }
  return (
    <div
      class="day-strip"
      aria-hidden="true"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        pan(event);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) pan(event);
      }}
    >
      <div class="lane">
        <Bars kind="out-of-reach" view={day} width={width} bars={coverage?.outOfReach ?? []} />
        <Bars kind="footage" view={day} width={width} bars={coverage?.spans ?? []} />
      </div>
      <div class="in-view" style={placed(day, view)} />
    </div>
  );
}

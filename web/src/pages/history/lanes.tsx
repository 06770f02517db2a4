import { useMemo } from "preact/hooks";
import type { Survey } from "../../api/history.ts";
import type { ActivityKind } from "../../api/types.ts";
import { lengthOf, overlaps, type Period } from "../../time/period.ts";
import { fractionOf } from "./view.ts";

export const activityNames: Record<ActivityKind, string> = {
  motion: "Motion",
  objects: "Objects",
  speech: "Speech",
  watchwords: "Watchwords",
};

const thinnestPixels = 2;

interface BarsProps {
  view: Period;
  width: number;
  /** Heights are from 0 to 1. */
  bars: (Period & { height?: number })[];
  kind: string;
}

/** Fills its lane. One path draws all the bars, since there may be a thousand. */
export function Bars({ view, width, bars, kind }: BarsProps) {
  const x = (time: number) => Math.max(0, Math.min(1, fractionOf(view, time))) * width;
  const outlines = bars
    .filter((bar) => overlaps(bar, view))
    .map(({ start, end, height = 1 }) => {
      const across = Math.max(x(end) - x(start), thinnestPixels).toFixed(1);
      return `M${x(start).toFixed(1)} 1v-${height.toFixed(2)}h${across}V1z`;
    });
  return (
    <svg class={kind} viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
      <path d={outlines.join("")} />
    </svg>
  );
}

/** Places an element over a period of a view. */
export function placed(view: Period, period: Period) {
  return { left: `${100 * fractionOf(view, period.start)}%`, width: `${(100 * lengthOf(period)) / lengthOf(view)}%` };
}

function activityBars({ motion, activity }: Survey, kind: ActivityKind) {
  if (kind === "motion") return motion;
  const busy = activity.filter((bucket) => bucket[kind] > 0);
  const most = Math.max(...busy.map((bucket) => bucket[kind]));
  return busy.map((bucket) => ({ ...bucket, height: 0.3 + (0.7 * bucket[kind]) / most }));
}

/** The footage, its gaps and stars, and a lane for each kind of activity. */
export function Lanes(props: { view: Period; width: number; survey: Survey | null; stars: Period[] }) {
  const { view, width, survey, stars } = props;
  // The playhead moves several times a second, and none of this moves with it.
  return useMemo(() => {
    const past = { start: view.start, end: Math.max(view.start, Math.min(view.end, Date.now())) };
    return (
      <>
        <div class="lane footage-lane">
          {survey && <div class="gaps" style={placed(view, past)} />}
          <Bars kind="out-of-reach" view={view} width={width} bars={survey?.outOfReach ?? []} />
          <Bars kind="footage" view={view} width={width} bars={survey?.spans ?? []} />
          <Bars kind="starred" view={view} width={width} bars={stars} />
        </div>
        {(Object.keys(activityNames) as ActivityKind[]).map((kind) => (
          <div key={kind} class="lane">
            <Bars kind={`${kind}-bars`} view={view} width={width} bars={survey ? activityBars(survey, kind) : []} />
          </div>
        ))}
      </>
    );
  }, [view, width, survey, stars]);
}

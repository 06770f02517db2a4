import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { contains, type Period } from "../../time/period.ts";
import type { PlaybackState } from "./playback.ts";
import { viewOf, type Zoom } from "./view.ts";

/** The timeline's view. It follows the playhead, unless the user has panned away from that. */
export function useZoom(day: Period, { time, anchor }: PlaybackState, firstLength: number) {
  const [zoom, setZoom] = useState<Zoom>({ centre: time, length: firstLength });
  const view = useMemo(() => viewOf(day, zoom), [day, zoom]);
  const last = useRef({ time, anchor, view });

  useLayoutEffect(() => {
    const before = last.current;
    last.current = { time, anchor, view };
    const follows = anchor !== before.anchor || (time !== before.time && contains(before.view, before.time));
    if (follows && !contains(view, time)) setZoom(({ length }) => ({ centre: time, length }));
  }, [time, anchor, view]);

  return [view, setZoom] as const;
}

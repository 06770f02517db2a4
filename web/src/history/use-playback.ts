import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type HistoryRoute, href, parseRoute } from "../route.ts";
import { dayAround } from "../time/period.ts";
import { Playback, type PlaybackState } from "./playback.ts";

/** A playback that obeys the address, and writes the chosen moment back into it. */
export function usePlayback(route: HistoryRoute, firstCamera: string): [Playback, PlaybackState] {
  const [, setState] = useState<PlaybackState>();
  const [playback] = useState(() => new Playback(firstCamera, route.at ?? Date.now(), setState));
  const { camera, anchor } = playback.state;

  useLayoutEffect(() => {
    const wanted = route.camera ?? playback.state.camera;
    if (route.at === null) playback.goToDay(wanted, dayAround(Date.now()));
    else playback.go(wanted, route.at, true);
  }, [playback, route]);

  useLayoutEffect(() => () => playback.stop(), [playback]);

  useEffect(() => {
    // The address changes a moment before the page does.
    if (parseRoute(location.hash).page !== "history") return;
    history.replaceState(null, "", href({ page: "history", camera, at: anchor }));
  }, [camera, anchor]);

  return [playback, playback.state];
}

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Server } from "../../api/use-server.ts";
import { type HistoryRoute, href } from "../../route.ts";
import { dayAround } from "../../time/period.ts";
import { Playback, type PlaybackState } from "./playback.ts";

/** A playback that obeys the address, and writes the chosen moment back into it. */
export function usePlayback(server: Server, route: HistoryRoute, firstCamera: string): [Playback, PlaybackState] {
  const [, setState] = useState<PlaybackState>();
  const [playback] = useState(() => new Playback(firstCamera, route.at ?? Date.now(), setState));
  const { camera, companions, anchor } = playback.state;
  const removed = useRef(server.removed);
  removed.current = server.removed;
  const address = useRef("");

  useLayoutEffect(() => {
    address.current = location.hash;
    const wanted = route.camera ?? playback.state.camera;
    // A link in the list of events names none, and leaves them as they are.
    if (route.companions) playback.setCompanions(route.companions, wanted);
    if (route.at !== null) playback.go(wanted, route.at, true);
    else if (removed.current.some(({ id }) => id === wanted)) playback.goToNewest(wanted);
    else playback.goToDay(wanted, dayAround(Date.now()));
  }, [playback, route]);

  useEffect(() => {
    if (server.connection > 1) playback.resume();
  }, [playback, server.connection]);

  useLayoutEffect(() => () => playback.stop(), [playback]);

  useEffect(() => {
    // The address changes a moment before the page does.
    if (location.hash !== address.current) return;
    history.replaceState(history.state, "", href({ page: "history", camera, at: anchor, companions }));
    address.current = location.hash;
  }, [camera, companions, anchor, route]);

  return [playback, playback.state];
}

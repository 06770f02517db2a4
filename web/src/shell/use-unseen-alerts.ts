import { useEffect } from "preact/hooks";
import { useFetched } from "../api/use-fetched.ts";
import type { Server } from "../api/use-server.ts";
import { seenMarks, visits } from "../api/visits.ts";
import { second } from "../time/period.ts";

export const mostCounted = 99;

const load = () => visits.find({ unseen: true, severity: "alert", limit: mostCounted + 1 });

/** How many alerts the user has not seen, up to one more than `mostCounted`. */
export function useUnseenAlerts({ feed, connection }: Server): number {
  // Other browsers mark visits too, and nothing tells of that.
  const { value, reload } = useFetched(load, 30 * second);
  useEffect(() => {
    if (connection > 0) reload();
  }, [connection, reload]);
  useEffect(() => {
    seenMarks.addEventListener("change", reload);
    return () => seenMarks.removeEventListener("change", reload);
  }, [reload]);
  useEffect(
    () =>
      feed.onVisit(({ id, severity }) => {
        if (severity === "alert" && !value?.visits.some((counted) => counted.id === id)) reload();
      }),
    [feed, value, reload],
  );
  return value?.visits.length ?? 0;
}

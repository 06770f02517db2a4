import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { CameraEvent } from "../api/types.ts";
import { ErrorText, Notice } from "../ui/notice.tsx";
import type { LoadedEvents } from "./use-event-log.ts";
import { dayOf } from "./wording.ts";

interface Props {
  events: LoadedEvents;
  row: (event: CameraEvent) => ComponentChildren;
  /** What to show if there are none. */
  children: ComponentChildren;
}

/** Events under their days, with paging. */
export function EventList({ events: { log, loading, error, loadMore }, row, children }: Props) {
  const days = useMemo(() => [...Map.groupBy(log.events, dayOf)], [log.events]);
  return (
    <div class="events-body">
      {days.map(([day, events]) => (
        <section key={day}>
          <h3>{day}</h3>
          <ol>{events.map(row)}</ol>
        </section>
      ))}
      {days.length === 0 && loading && <Notice title="Loading events" />}
      {days.length === 0 && !loading && !error && children}
      <ErrorText error={error} />
      {log.older && (days.length > 0 || !loading) && (
        <button type="button" class="button more" aria-disabled={loading} onClick={loadMore}>
          {error ? "Try again" : "Load more"}
        </button>
      )}
    </div>
  );
}

export function BackToNewest({ events: { log, restart } }: { events: LoadedEvents }) {
  return log.live ? null : (
    <button type="button" class="button" onClick={restart}>
      Back to the newest
    </button>
  );
}

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, api, asApiError } from "../api/client.ts";
import type { CameraEvent } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import {
  type EventLog,
  emptyLog,
  type Filter,
  hitQuery,
  matches,
  pageQuery,
  withLiveEvent,
  withOlderPage,
} from "./event-log.ts";

/** The events that match a filter, kept up to date. `filter` must keep its identity while it is unchanged. */
export function useEventLog({ feed, connection }: Server, filter: Filter) {
  const [log, setLog] = useState(emptyLog);
  const [loading, setLoading] = useState(true);
  const [error, setError] = useState<ApiError | null>(null);
  const newestRequest = useRef(0);

  const loadOlder = useCallback(
    async (asked: EventLog) => {
      if (!asked.older) return;
      const request = ++newestRequest.current;
      setLoading(true);
      setError(null);
      const page = await api.events(pageQuery(filter, asked.older)).catch(asApiError);
      if (request !== newestRequest.current) return;
      setLoading(false);
      if (page instanceof Error) setError(page);
      else setLog((current) => withOlderPage(current, asked, page));
    },
    [filter],
  );

  const restart = useCallback(() => {
    setLog(emptyLog);
    void loadOlder(emptyLog);
  }, [loadOlder]);

  useEffect(() => {
    restart();
    let wanted = true;
    const add = (events: CameraEvent[]) => {
      if (wanted) setLog((current) => events.reduce(withLiveEvent, current));
    };
    const stopListening = feed.onEvent((event) => {
      if (!matches(event, filter)) return;
      if (filter.q === "") add([event]);
      else api.events(hitQuery(filter, event)).then(({ events }) => add(events), console.warn);
    });
    return () => {
      wanted = false;
      stopListening();
    };
  }, [feed, connection, filter, restart]);

  return { log, loading, error, restart, loadMore: () => void loadOlder(log) };
}

export type LoadedEvents = ReturnType<typeof useEventLog>;

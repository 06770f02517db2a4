import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { visits } from "../../api/visits.ts";
import { second } from "../../time/period.ts";
import type { Filter } from "./filter.ts";
import { allOf, arrivals, emptyListing, type Listing, mapVisits, type Section, withNews, withPage } from "./listing.ts";

const pageSize = 48;
const refreshMs = 15 * second;
/** The news of this long makes one request. */
const gatherMs = second;

function fetchPage({ severity, ...filter }: Filter, section: Section, cursor = "") {
  const chosen = section === "new" ? { unseen: true, severity: "alert" as const } : severity && { severity };
  return visits.find({ ...filter, ...chosen, cursor, limit: pageSize });
}

async function fetchListing(filter: Filter): Promise<Listing> {
  const section = filter.severity === "activity" ? "rest" : "new";
  const first = await fetchPage(filter, section);
  const listing = withPage(emptyListing(first.as_of, section), first);
  return section === "new" && first.next === null ? withPage(listing, await fetchPage(filter, "rest")) : listing;
}

/** The cards on show, which change in place, and the visits that wait to join them. `filter` must keep its identity. */
export function useListing({ feed, connection }: Server, filter: Filter) {
  const load = useCallback(() => fetchListing(filter), [filter]);
  const { value: latest, error, reload } = useFetched(load, refreshMs);
  const [held, setHeld] = useState<{ filter: Filter; listing: Listing } | null>(null);
  const listing = held?.filter === filter ? held.listing : null;
  const change = useCallback(
    (edit: (listing: Listing) => Listing) =>
      setHeld((old) => (old?.filter === filter ? { filter, listing: edit(old.listing) } : old)),
    [filter],
  );

  useEffect(() => {
    if (!latest) return;
    setHeld((old) => {
      if (old?.filter !== filter) return { filter, listing: latest };
      const { asOf } = arrivals(old.listing, latest).length > 0 ? old.listing : latest;
      return { filter, listing: { ...withNews(old.listing, allOf(latest)), asOf } };
    });
  }, [filter, latest]);

  const timer = useRef(0);
  useEffect(() => {
    return feed.onVisit((visit) => {
      change((old) => withNews(old, [visit]));
      // Only the server can tell whether it fits the filter.
      timer.current ||= window.setTimeout(() => {
        timer.current = 0;
        reload();
      }, gatherMs);
    });
  }, [feed, change, reload]);

  useEffect(() => {
    if (connection > 0) reload();
  }, [connection, reload]);

  /** Starts again from the newest. */
  const showLatest = useCallback(() => {
    if (latest) change((old) => withNews(latest, allOf(old)));
  }, [latest, change]);

  async function loadMore() {
    const next = listing?.next;
    if (!next) return;
    const page = await fetchPage(filter, next.section, next.cursor);
    change((old) => (old.next === next ? withPage(old, page) : old));
  }

  const noteSeen = useCallback(
    (ids: number[]) => change((old) => mapVisits(old, (visit) => (ids.includes(visit.id) ? { ...visit, seen: true } : visit))),
    [change],
  );

  /** Fetches the listing anew, in which what has been seen is no longer first. */
  async function regroup() {
    const fetched = await load();
    change(() => fetched);
    reload();
  }

  const waiting = useMemo(() => (listing && latest ? arrivals(listing, latest) : []), [listing, latest]);
  return { listing, waiting, error, showLatest, loadMore, noteSeen, regroup };
}

import type { CameraEvent, EventPage } from "../api/types.ts";

export const maxEvents = 300;

/** An empty field matches anything, except that motion shows only when its type is asked for. */
export type Filter = Record<"camera" | "type" | "label" | "zone" | "from" | "to" | "q", string>;

export const anything: Filter = { camera: "", type: "", label: "", zone: "", from: "", to: "", q: "" };

/** Where a page of events begins, as query parameters. */
export type Position = Partial<Record<"to" | "cursor", string>>;

/** A window of at most `maxEvents` consecutive events, newest first. */
export interface EventLog {
  events: CameraEvent[];
  /** Null at the oldest event. */
  older: Position | null;
  /** The window starts at the newest event, so it takes live ones. */
  live: boolean;
}

export const emptyLog: EventLog = { events: [], older: {}, live: true };

/** `q` is left out: only the server can judge a search. */
export function matches(event: CameraEvent, { camera, type, label, zone, from, to }: Filter): boolean {
  return (
    (camera === "" || event.camera === camera) &&
    (label === "" || event.label === label) &&
    (zone === "" || event.zone === zone) &&
    (from === "" || Date.parse(event.time) >= Date.parse(from)) &&
    (to === "" || Date.parse(event.time) < Date.parse(to)) &&
    (type === "" ? !event.type.startsWith("motion.") : event.type === type)
  );
}

function merge(known: CameraEvent[], added: CameraEvent[]): CameraEvent[] {
  const byId = new Map([...added, ...known].map((event) => [event.id, event]));
  return [...byId.values()].sort((a, b) => Date.parse(b.time) - Date.parse(a.time) || b.id - a.id);
}

/** Adds a live event. A full log gives up its oldest, which can be loaded again. */
export function withLiveEvent(log: EventLog, event: CameraEvent): EventLog {
  if (!log.live) return log;
  const events = merge(log.events, [event]);
  const firstCut = events[maxEvents];
  if (!firstCut) return { ...log, events };
  // The cursor points beyond what is cut, so paging resumes by time. Any overlap is merged away.
  const to = new Date(Date.parse(firstCut.time) + 1).toISOString();
  return { events: events.slice(0, maxEvents), older: { to }, live: true };
}

/**
 * Adds older events that were fetched for the log as it was in `asked`. Those that live events have pushed out
 * since then come back, so no gap opens. A full log gives up its newest.
 */
export function withOlderPage(log: EventLog, asked: EventLog, page: EventPage): EventLog {
  const events = merge([...log.events, ...asked.events], page.events);
  return {
    events: events.slice(-maxEvents),
    older: page.next === null ? null : { ...asked.older, cursor: page.next },
    live: log.live && events.length <= maxEvents,
  };
}

const pageSize = 40;
const maxRequests = 10;

/** Fetches about a page of matching events, reading on for a bounded while through runs of hidden ones. */
export async function fetchMatching(
  fetchPage: (query: Record<string, string>) => Promise<EventPage>,
  filter: Filter,
  from: Position,
): Promise<EventPage> {
  const events: CameraEvent[] = [];
  let next: string | null = from.cursor ?? "";
  for (let requests = 0; next !== null && requests < maxRequests && events.length < pageSize / 2; requests++) {
    const page = await fetchPage({ ...filter, ...from, cursor: next, limit: String(pageSize) });
    events.push(...page.events.filter((event) => matches(event, filter)));
    next = page.next;
  }
  return { events, next };
}

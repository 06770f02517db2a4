import type { CameraEvent, EventPage, EventQuery } from "../api/types.ts";
import { rfc3339 } from "../time/period.ts";
import { eventTypes } from "./wording.ts";

export const maxEvents = 300;

/** An empty field matches anything, except that motion shows only when it is asked for. `type` may be a comma list. */
export type Filter = Record<"camera" | "type" | "label" | "zone" | "from" | "to" | "q", string>;

export const anything: Filter = { camera: "", type: "", label: "", zone: "", from: "", to: "", q: "" };

/** Where a page of events begins, as query parameters. */
type Position = Pick<EventQuery, "to" | "cursor">;

/** A window of at most `maxEvents` consecutive events, newest first. */
export interface EventLog {
  events: CameraEvent[];
  /** Null at the oldest event. */
  older: Position | null;
  /** The window starts at the newest event, so it takes live ones. */
  live: boolean;
}

export const emptyLog: EventLog = { events: [], older: {}, live: true };

const usualTypes = eventTypes.filter((type) => !type.startsWith("motion."));
const typesOf = ({ type }: Filter): string[] => (type === "" ? usualTypes : type.split(","));
const justAfter = (time: string) => rfc3339(Date.parse(time) + 1);

/** `q` is left out: only the server can judge a search. */
export function matches(event: CameraEvent, filter: Filter): boolean {
  const { camera, label, zone, from, to } = filter;
  return (
    (camera === "" || event.camera === camera) &&
    (label === "" || event.label === label) &&
    (zone === "" || event.zone === zone) &&
    (from === "" || Date.parse(event.time) >= Date.parse(from)) &&
    (to === "" || Date.parse(event.time) < Date.parse(to)) &&
    typesOf(filter).includes(event.type)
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
  return { events: events.slice(0, maxEvents), older: { to: justAfter(firstCut.time) }, live: true };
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

/** The query for the page of matching events that begins at a position. */
export function pageQuery(filter: Filter, position: Position): EventQuery {
  return { ...filter, type: typesOf(filter).join(","), ...position, limit: pageSize };
}

/** The query that gives an event back if a search finds it. */
export function hitQuery(filter: Filter, { camera, time }: CameraEvent): EventQuery {
  return { ...pageQuery(filter, { to: justAfter(time) }), camera, from: time };
}

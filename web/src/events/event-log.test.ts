import assert from "node:assert/strict";
import { test } from "node:test";
import type { CameraEvent, EventPage, EventQuery, EventType } from "../api/types.ts";
import {
  anything,
  type EventLog,
  emptyLog,
  hitQuery,
  matches,
  maxEvents,
  pageQuery,
  withLiveEvent,
  withOlderPage,
} from "./event-log.ts";

/** Every three events share a time. */
function event(id: number, type: EventType = "object.start"): CameraEvent {
  return { id, camera: "gate", type, time: new Date(Math.floor(id / 3) * 1000).toISOString() };
}

const countDown = (from: number, to: number) => Array.from({ length: from - to + 1 }, (_, i) => from - i);
const ids = ({ events }: { events: CameraEvent[] }) => events.map(({ id }) => id);

/** Pages through events as the server does. */
function pager(stored: CameraEvent[]) {
  return ({ to, cursor, limit }: EventQuery): Promise<EventPage> => {
    const rest = stored.filter(({ id, time }) => (!to || time < to) && (!cursor || id < Number(cursor)));
    const events = rest.slice(0, limit);
    return Promise.resolve({ events, next: rest.length > events.length ? String(events.at(-1)?.id) : null });
  };
}

async function loadMore(log: EventLog, stored: CameraEvent[]): Promise<EventLog> {
  assert.ok(log.older);
  return withOlderPage(log, log, await pager(stored)(pageQuery(anything, log.older)));
}

const eventsDownFrom = (newest: number) => countDown(newest, 1).map((id) => event(id));
const liveLog = (events: CameraEvent[]) => events.toReversed().reduce(withLiveEvent, emptyLog);

test("an event that arrives live and in a page shows once", () => {
  const log = withOlderPage(liveLog([event(4), event(3)]), emptyLog, { events: eventsDownFrom(3), next: null });
  assert.deepEqual(ids(log), [4, 3, 2, 1]);
  assert.equal(log.older, null);
});

test("a live event must be in the filter's zone and period", () => {
  const period = { ...anything, from: event(3).time, to: event(6).time };
  assert.deepEqual(ids({ events: eventsDownFrom(8).filter((each) => matches(each, period)) }), [5, 4, 3]);
  assert.ok(matches({ ...event(1), zone: "porch" }, { ...anything, zone: "porch" }));
  assert.ok(!matches(event(1), { ...anything, zone: "porch" }));
});

test("a full log stays bounded, and pages back to the first event without a gap", async () => {
  const stored = eventsDownFrom(1000);
  let log = liveLog(stored.slice(0, 400));
  assert.deepEqual(ids(log), countDown(1000, 1001 - maxEvents));
  while (log.older) {
    log = await loadMore(log, stored);
    const newest = log.events[0]?.id ?? 0;
    assert.deepEqual(ids(log), countDown(newest, newest - maxEvents + 1));
  }
  assert.equal(log.events.at(-1)?.id, 1);
  assert.equal(withLiveEvent(log, event(1001)), log);
});

test("live events during a request leave no gap", async () => {
  const stored = eventsDownFrom(500);
  const asked = liveLog(stored.slice(10));
  const page = await pager(stored)(pageQuery(anything, asked.older ?? {}));
  const log = withOlderPage(stored.slice(0, 10).reduce(withLiveEvent, asked), asked, page);
  const oldest = page.events.at(-1)?.id ?? 0;
  assert.deepEqual(ids(log), countDown(oldest + maxEvents - 1, oldest));
});

test("motion is left out unless it is asked for", () => {
  assert.doesNotMatch(pageQuery(anything, {}).type ?? "motion", /motion/);
  assert.ok(!matches(event(1, "motion.start"), anything));
  assert.ok(matches(event(1, "motion.start"), { ...anything, type: "speech,motion.start" }));
});

test("a search asks about a live event alone", async () => {
  const query = hitQuery({ ...anything, q: "gate" }, event(4));
  assert.deepEqual([query.q, query.from], ["gate", event(4).time]);
  assert.equal((await pager(eventsDownFrom(8))(query)).events[0]?.id, 5);
});

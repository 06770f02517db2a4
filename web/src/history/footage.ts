import { contains, minute, type Period, second } from "../time/period.ts";

const clipMs = 10 * minute;
/** A moment this little before some footage plays that footage, as when an event's run-up was not recorded. */
const nearMs = 5 * second;
/** Less than this may hold no frame. */
const scrapMs = 250;
const newestMs = 30 * second;

/** Where to look for the clip of a moment. `leadMs` of it come before the moment, to go back in without loading. */
export const reachOf = (time: number, leadMs: number): Period => ({ start: time - leadMs, end: time + clipMs - leadMs });

/**
 * The clip that plays a moment, given the spans within its reach, and otherwise the start of the next of them. A clip
 * never crosses a gap, because browsers lose the sound's timing there.
 */
export function clipFor(spans: Period[], time: number): { clip: Period } | { next: number | null } {
  const span = spans.find(({ start, end }) => end - Math.max(start, time) >= scrapMs);
  if (!span) return { next: null };
  return span.start - time <= nearMs ? { clip: span } : { next: span.start };
}

export const canSeekIn = ({ start, end }: Period, time: number) => contains({ start, end: end - scrapMs }, time);

/** Where to open a day: today near its newest footage, and another day at its first. */
export function openingMoment(spans: Period[], day: Period, now: number): number {
  if (!contains(day, now)) return spans[0]?.start ?? day.start;
  const newest = spans.at(-1);
  return newest ? Math.max(newest.start, newest.end - newestMs) : now;
}

export const isRecorded = (spans: Period[], time: number) => spans.some((span) => contains(span, time));

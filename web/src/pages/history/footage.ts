import type { Coverage } from "../../api/history.ts";
import { contains, hour, lengthOf, minute, overlaps, type Period, second } from "../../time/period.ts";
import { quotedList } from "../../ui/wording.ts";

const clipMs = 10 * minute;
/** A moment this little before some footage plays that footage, as when an event's run-up was not recorded. */
const nearMs = 5 * second;
/** Less than this may hold no frame. */
const scrapMs = 250;
const newestMs = 30 * second;
/** The server shortens a longer gap in a clip to this. */
const longestGapMs = hour;

/** Where to look for the clip of a moment. `leadMs` of it come before the moment, to go back in without loading. */
export const reachOf = (time: number, leadMs: number): Period => ({ start: time - leadMs, end: time + clipMs - leadMs });

/** A clip, or else where the next footage starts and, if the moment is out of reach, the node that has it. */
export type Found = { clip: Period } | { next: number | null; node?: string };

/**
 * What plays a moment, given the footage round it. A clip never crosses a gap, because browsers lose the sound's timing
 * there.
 */
export function clipFor({ spans, outOfReach }: Coverage, time: number): Found {
  const span = spans.find(({ start, end }) => end - Math.max(start, time) >= scrapMs);
  // Two nodes' footage overlaps where a camera changed hands, and a sliver of that is not worth stopping for.
  const away = outOfReach.find(({ start, end }) => Math.min(end, span?.start ?? end) - Math.max(start, time) >= second);
  if (away) return away.start - time <= nearMs ? { next: span?.start ?? null, node: away.node } : { next: away.start };
  if (!span) return { next: null };
  return span.start - time <= nearMs ? { clip: span } : { next: span.start };
}

export const canSeekIn = ({ start, end }: Period, time: number) => contains({ start, end: end - scrapMs }, time);

/** A moment shortly before the end of some footage. */
export const nearEnd = ({ start, end }: Period) => Math.max(start, end - newestMs);

/** Where to open a day: today near its newest footage, and another day at its first. */
export function openingMoment(spans: Period[], day: Period, now: number): number {
  if (!contains(day, now)) return spans[0]?.start ?? day.start;
  const newest = spans.at(-1);
  return newest ? nearEnd(newest) : now;
}

export interface Download extends Period {
  /** How long the file plays. */
  length: number;
  /** How much of that is footage. */
  recorded: number;
}

/** What the MP4 of a range holds, given the footage in it: all from the first to the last. Null if there is none. */
export function downloadOf(spans: Period[]): Download | null {
  const [start, end] = [spans[0]?.start, spans.at(-1)?.end];
  if (start === undefined || end === undefined) return null;
  const recorded = spans.reduce((total, span) => total + lengthOf(span), 0);
  const gaps = spans.map((span, index) => Math.min(span.start - (spans[index - 1]?.end ?? start), longestGapMs));
  return { start, end, recorded, length: gaps.reduce((total, gap) => total + gap, recorded) };
}

const isRecorded = (spans: Period[], time: number) => spans.some((span) => contains(span, time));

/** Says where the footage of a period is out of reach. Null if none is. */
export function outOfReachText({ outOfReach }: Coverage, period: Period): string | null {
  const nodes = new Set(outOfReach.filter((stretch) => overlaps(stretch, period)).map(({ node }) => node));
  return nodes.size === 0 ? null : `out of reach on ${nodes.size === 1 ? "node" : "nodes"} ${quotedList(nodes)}`;
}

/** Why a moment has no picture. Null if it has one. */
export function absenceAt(coverage: Coverage, time: number): string | null {
  if (isRecorded(coverage.spans, time)) return null;
  return outOfReachText(coverage, { start: time, end: time + 1 }) ?? "no footage";
}

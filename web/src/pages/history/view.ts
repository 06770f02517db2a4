import { clamp, hour, lengthOf, minute, type Period, second } from "../../time/period.ts";

export const shortestViewMs = minute;

/** The part of a day that the timeline shows. An infinite length is the whole of any day. */
export interface Zoom {
  centre: number;
  length: number;
}

export function viewOf(day: Period, { centre, length }: Zoom): Period {
  const shown = Math.min(length, lengthOf(day));
  const start = clamp(centre - shown / 2, day.start, day.end - shown);
  return { start, end: start + shown };
}

/** How far along a view a time is, from 0 to 1. */
export const fractionOf = (view: Period, time: number) => (time - view.start) / lengthOf(view);
export const timeAt = (view: Period, fraction: number) => Math.round(view.start + fraction * lengthOf(view));

/** The zoom of about this length that has `time` at `fraction` of the way along. */
export function zoomTo(day: Period, wanted: number, time: number, fraction: number): Zoom {
  const length = Math.max(wanted, shortestViewMs);
  if (length >= lengthOf(day)) return { centre: time, length: Infinity };
  return { centre: time + (0.5 - fraction) * length, length };
}

const steps = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * second),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * minute),
  ...[1, 2, 3, 6].map((count) => count * hour),
];

/** The shortest round length that cuts a view into no more than so many parts. */
export const stepFor = (view: Period, parts: number) => steps.find((step) => step * parts >= lengthOf(view)) ?? 12 * hour;

/** The view's round local times, a step apart. */
export function ticksOf(day: Period, view: Period, step: number): number[] {
  // Hours are picked by their local number, which stays round when the clocks change.
  const stride = Math.min(step, hour);
  const ticks = [];
  for (let time = day.start + Math.ceil((view.start - day.start) / stride) * stride; time < view.end; time += stride) {
    if (step <= hour || new Date(time).getHours() % (step / hour) === 0) ticks.push(time);
  }
  return ticks;
}

const bucketsInView = 360;

/** What to fetch for a view. It is rounded outwards, so that panning seldom changes it and never shifts the buckets. */
export function detailFor(day: Period, view: Period): Period & { buckets: number } {
  const bucket = stepFor(view, bucketsInView);
  const block = bucket * bucketsInView;
  const start = day.start + Math.floor((view.start - day.start) / block) * block;
  const end = Math.min(day.end, day.start + Math.ceil((view.end - day.start) / block) * block);
  return { start, end, buckets: Math.ceil((end - start) / bucket) };
}

import type { Camera, Count } from "../api/types.ts";
import { capitalise, heading } from "../events/wording.ts";
import { contains, dayAround, hour, lengthOf, type Period } from "../time/period.ts";

export interface Series {
  name: string;
  /** One for each column. */
  counts: number[];
}

/** What one line or zone counted. */
export interface Tally extends Pick<Count, "camera" | "kind" | "name"> {
  key: string;
  series: Series[];
}

export const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** The hours of one day, or so many local days up to and including it. */
export function columnsOf(lastDay: Period, days: number): Period[] {
  if (days > 1) return Array.from({ length: days }, (_, index) => dayAround(lastDay.start, index + 1 - days));
  return Array.from({ length: Math.ceil(lengthOf(lastDay) / hour) }, (_, index) => {
    const start = lastDay.start + index * hour;
    return { start, end: Math.min(start + hour, lastDay.end) };
  });
}

const directions = ["left_to_right", "right_to_left"] as const;

/** Sums hourly rows into columns. The cameras' lines and zones are there even if they counted nothing. */
export function tally(rows: Count[], columns: Period[], cameras: Camera[]): Tally[] {
  const tallies = new Map<string, Tally>();

  function tallyOf(camera: string, kind: Count["kind"], name: string): Tally {
    const key = JSON.stringify([camera, kind, name]);
    const known = tallies.get(key);
    if (known) return known;
    const owner = cameras.find(({ id }) => id === camera);
    const names = kind === "zone" ? ["Entries"] : directions.map((way) => capitalise(heading(name, way, owner)));
    const made = { key, camera, kind, name, series: names.map((each) => ({ name: each, counts: columns.map(() => 0) })) };
    tallies.set(key, made);
    return made;
  }

  for (const { id, lines, zones } of cameras) {
    for (const name of Object.keys(lines ?? {})) tallyOf(id, "line", name);
    for (const name of Object.keys(zones ?? {})) tallyOf(id, "zone", name);
  }
  for (const { time, camera, kind, name, direction, count } of rows) {
    const start = Date.parse(time);
    const column = columns.findIndex((each) => contains(each, start));
    const counts = tallyOf(camera, kind, name).series[direction === "right_to_left" ? 1 : 0]?.counts;
    if (counts && column >= 0) counts[column] = (counts[column] ?? 0) + count;
  }
  return [...tallies.values()].sort((a, b) => a.key.localeCompare(b.key));
}

/** The top of a chart's scale: a round number whose half is whole. */
export function scaleTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((factor) => factor * unit >= most) ?? 10);
}

import type { Camera, Count } from "../../api/types.ts";
import { capitalise, heading, wayText } from "../../events/wording.ts";
import { contains, dayAround, hour, lengthOf, type Period } from "../../time/period.ts";

interface Series {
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

/** What to ask the server to count by. Where the clocks change by half an hour, hours would straddle midnight. */
export function intervalOf(columns: Period[]): number {
  return columns.every((column) => lengthOf(column) % hour === 0) ? hour : hour / 2;
}

/** Opposite ways, which are shown together. The last two are of crossings that were stored without a heading. */
const wayPairs = [
  ["going right", "going left"],
  ["going down", "going up"],
  ["left to right", "right to left"],
];

/**
 * Sums the rows of a label, or with none of all, into columns. What was counted goes by the rows alone, so it stays
 * as it was when a line is changed. Today's lines and zones are there even if they counted nothing.
 */
export function tally(rows: Count[], label: string, columns: Period[], cameras: Camera[]): Tally[] {
  const places = new Map<string, Omit<Tally, "series"> & { ways: Map<string, number[]> }>();
  const zeros = () => columns.map(() => 0);

  function waysOf(camera: string, kind: Count["kind"], name: string): Map<string, number[]> {
    const key = JSON.stringify([camera, kind, name]);
    const place = places.get(key) ?? { key, camera, kind, name, ways: new Map<string, number[]>() };
    places.set(key, place);
    return place.ways;
  }

  for (const row of rows) {
    const ways = waysOf(row.camera, row.kind, row.name);
    const way = row.direction ? wayText(row.direction, row.heading) : "entries";
    const counts = ways.get(way) ?? zeros();
    ways.set(way, counts);
    const start = Date.parse(row.time);
    const column = columns.findIndex((each) => contains(each, start));
    if (column >= 0 && (label === "" || row.label === label)) counts[column] = (counts[column] ?? 0) + row.count;
  }
  for (const camera of cameras) {
    for (const name of Object.keys(camera.zones ?? {})) waysOf(camera.id, "zone", name);
    for (const name of Object.keys(camera.lines ?? {})) {
      const ways = waysOf(camera.id, "line", name);
      if (ways.size === 0) ways.set(heading(name, "left_to_right", camera), zeros());
    }
  }
  return [...places.values()]
    .sort((a, b) => a.key.localeCompare(b.key))
    .map(({ ways, ...place }) => {
      const pairs = wayPairs.filter((pair) => pair.some((way) => ways.has(way)));
      const names = place.kind === "zone" ? ["entries"] : pairs.flat();
      return { ...place, series: names.map((way) => ({ name: capitalise(way), counts: ways.get(way) ?? zeros() })) };
    });
}

/** The top of a chart's scale: a round number whose half is whole. */
export function scaleTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((factor) => factor * unit >= most) ?? 10);
}

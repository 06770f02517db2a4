import { clamp, hour, parseMoment, type Period, rfc3339 } from "../../time/period.ts";

/** Left, top, width and height, as fractions of the picture. */
export type Spot = [number, number, number, number];

/** All that the address holds. */
export interface Question {
  camera: string;
  /** The time of the picture to draw on. */
  at: number | null;
  spot: Spot | null;
  /** In seconds. */
  hold: number;
  /** Set once the search has been asked for. */
  period: Period | null;
}

export const usualHold = 60;
export const leastSide = 0.01;

const rounded = (fraction: number) => Math.round(fraction * 1000) / 1000;

/** The nearest one that lies within the picture. */
export function fitted([left, top, width, height]: Spot): Spot {
  const [across, down] = [rounded(clamp(width, leastSide, 1)), rounded(clamp(height, leastSide, 1))];
  return [rounded(clamp(left, 0, 1 - across)), rounded(clamp(top, 0, 1 - down)), across, down];
}

export function parseQuestion(query: string): Question {
  const fields = new URLSearchParams(query);
  const moment = (name: string) => parseMoment(fields.get(name) ?? "");
  const numbers = (fields.get("box") ?? "").split(",").map(parseFloat);
  const [start, end] = [moment("from"), moment("to")];
  const hold = parseInt(fields.get("hold") ?? "");
  return {
    camera: fields.get("camera") ?? "",
    at: moment("at"),
    spot: numbers.length === 4 && numbers.every(Number.isFinite) ? fitted(numbers as Spot) : null,
    hold: hold > 0 ? hold : usualHold,
    period: start !== null && end !== null ? { start, end } : null,
  };
}

export function queryOf({ camera, at, spot, hold, period }: Question): string {
  return new URLSearchParams({
    camera,
    ...(at !== null && { at: rfc3339(at) }),
    ...(spot && { box: spot.join() }),
    ...(hold !== usualHold && { hold: String(hold) }),
    ...(period && { from: rfc3339(period.start), to: rfc3339(period.end) }),
  }).toString();
}

/** A day to each side, since the picture may show the thing or the place where it was. */
export const periodAround = (at: number, now: number): Period => ({
  start: at - 24 * hour,
  end: Math.min(at + 24 * hour, now),
});

export function stayText(seconds: number): string {
  if (seconds < 120) return `${seconds} seconds`;
  return seconds < 7200 ? `${Math.ceil(seconds / 60)} minutes` : `${Math.ceil(seconds / 3600)} hours`;
}

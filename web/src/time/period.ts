export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;

/** In milliseconds since 1970. The start is included and the end is not. */
export interface Period {
  start: number;
  end: number;
}

export const lengthOf = ({ start, end }: Period) => end - start;
export const contains = ({ start, end }: Period, time: number) => start <= time && time < end;
export const overlaps = (a: Period, b: Period) => a.start < b.end && b.start < a.end;
export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

export const rfc3339 = (time: number) => new Date(Math.round(time)).toISOString();
export const parsePeriod = (start: string, end: string): Period => ({ start: Date.parse(start), end: Date.parse(end) });

/** As the API's parameters. */
export const fromTo = ({ start, end }: Period) => ({ from: rfc3339(start), to: rfc3339(end) });

/** The local day of a time, or one so many days later. Where the clocks change, it is not 24 hours long. */
export function dayAround(time: number, later = 0): Period {
  const date = new Date(time);
  const midnight = (days: number) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
  return { start: midnight(later), end: midnight(later + 1) };
}

/** The local date, as a date input has it. */
export function dateValue(time: number): string {
  return rfc3339(time - new Date(time).getTimezoneOffset() * minute).slice(0, 10);
}

/** Null for a date that is still being typed, whose year passes through 0002, 0020 and 0202. */
export function parseDateValue(value: string): Period | null {
  return /^2\d{3}-\d\d-\d\d$/.test(value) ? dayAround(Date.parse(`${value}T12:00`)) : null;
}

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
  const noon = /^2\d{3}-\d\d-\d\d$/.test(value) ? Date.parse(`${value}T12:00`) : NaN;
  // The 30th of February would pass for a day in March.
  return !Number.isNaN(noon) && dateValue(noon) === value ? dayAround(noon) : null;
}

/** Whether the local clock shows the same at another moment, as it does round the one when it goes back. */
export function isRepeated(time: number): boolean {
  const offset = (at: number) => new Date(at).getTimezoneOffset() * minute;
  const setBack = offset(time + 3 * hour) - offset(time - 3 * hour);
  return setBack > 0 && offset(time - setBack) !== offset(time + setBack);
}

/** The local time with its offset, to the second: 2026-10-25T02:00:00+01:00. */
export function localRfc3339(time: number): string {
  const ahead = -new Date(time).getTimezoneOffset() * minute;
  return `${rfc3339(time + ahead).slice(0, 19)}${ahead < 0 ? "-" : "+"}${rfc3339(Math.abs(ahead)).slice(11, 16)}`;
}

const momentPattern =
  /^(2\d{3}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:(Z).*|([+ -]\d\d):?(\d\d)?\D*|[^\w:]*)|[^\w:]*)$/is;

/** A time from a link, local unless it has a zone. What a message or a slip put after its end is passed over. */
export function parseMoment(text: string): number | null {
  const [, date, clock = "00:00", utc, hours, minutes = "00"] = momentPattern.exec(text) ?? [];
  if (date === undefined || !parseDateValue(date)) return null;
  // A plus sign in an address reads as a space.
  const zone = utc ? "Z" : hours ? `${hours.replace(" ", "+")}:${minutes}` : "";
  const time = Date.parse(`${date}T${clock}${zone}`);
  return Number.isNaN(time) ? null : time;
}

import type { Box } from "../../api/types.ts";
import { href } from "../../route.ts";
import { dayAround, parseMoment } from "../../time/period.ts";
import { dateText, minuteText, shortDateText } from "../../time/wording.ts";
import { timeSpan } from "../../ui/wording.ts";

export const colours = [
  "black", "grey", "white", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown",
] as const;
export const sizes = ["small", "medium", "large"] as const;
export const directions = ["left", "right", "up", "down"] as const;

/** The address's keys. All but `view` are the API's. */
const keys = [
  "similar_to", "camera", "label", "colour", "size", "direction", "zone", "area", "min_stay", "max_stay", "q", "from",
  "to", "view",
] as const;

export type Key = (typeof keys)[number];
/** An empty value stands for any. */
export type Filters = Partial<Record<Key, string>>;

export function parseFilters(query: string): Filters {
  const given = new URLSearchParams(query);
  return Object.fromEntries(keys.map((key) => [key, given.get(key) ?? ""] as const).filter(([, value]) => value));
}

export function searchHref(filters: Filters): string {
  const query = new URLSearchParams(keys.map((key) => [key, filters[key] ?? ""]).filter(([, value]) => value));
  return href({ page: "search", query: query.toString() });
}

export const areaText = (box: Box) => box.map((value) => Number(value.toFixed(3))).join(",");

export function parseArea(text = ""): Box | null {
  const values = text.split(",").map(Number);
  return values.length === 4 && values.every(Number.isFinite) ? (values as Box) : null;
}

function periodText({ from = "", to = "" }: Filters): string {
  const [start, end] = [parseMoment(from), parseMoment(to)];
  const text = (time: number) => `${shortDateText(time)}${dayAround(time).start === time ? "" : `, ${minuteText(time)}`}`;
  if (start === null) return end === null ? `${from} ${to}` : `Before ${text(end)}`;
  if (end === null) return `Since ${text(start)}`;
  const day = dayAround(start);
  return day.start === start && day.end === end ? dateText(start) : `${text(start)} to ${text(end)}`;
}

export interface Chip {
  kind: string;
  text: string;
  /** The change that takes it away. */
  removal: Filters;
}

/** The filters in words. */
export function chipsOf(filters: Filters): Chip[] {
  const chip = (key: Key, kind: string, word = (value: string) => value, also: Filters = {}): Chip[] =>
    filters[key] ? [{ kind, text: word(filters[key]), removal: { [key]: "", ...also } }] : [];
  return [
    ...chip("similar_to", "Similar to", (id) => `track ${id}`),
    // An area means nothing on another camera.
    ...chip("camera", "Camera", undefined, { area: "", view: "" }),
    ...chip("colour", "Colour"),
    ...chip("size", "Size"),
    ...chip("label", "Label"),
    ...chip("direction", "Going"),
    ...chip("zone", "Zone"),
    ...chip("area", "Area", () => "as drawn"),
    ...chip("min_stay", "Stayed", (seconds) => `over ${timeSpan(Number(seconds))}`),
    ...chip("max_stay", "Stayed", (seconds) => `under ${timeSpan(Number(seconds))}`),
    ...chip("q", "Said", (words) => `“${words.replaceAll('"', "")}”`),
    ...(filters.from || filters.to ? [{ kind: "When", text: periodText(filters), removal: { from: "", to: "" } }] : []),
  ];
}

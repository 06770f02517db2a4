import { dayAround, hour, parseDateValue, rfc3339, second } from "../../time/period.ts";
import { colours, directions, type Filters, sizes } from "./filters.ts";

/** The names that this server has. */
export interface Vocabulary {
  cameras: string[];
  zones: string[];
  labels: string[];
}

type Rule = [pattern: string, read: (...groups: string[]) => Filters | null];

const synonyms: Record<string, Filters> = {
  "people|persons|someone|somebody|man|men|woman|women|child|children": { label: "person" },
  "bikes?": { label: "bicycle" },
  "motorbikes?": { label: "motorcycle" },
  "lorry|lorries": { label: "truck" },
  "gray|silver": { colour: "grey" },
  "big|huge": { size: "large" },
  "little|tiny": { size: "small" },
};
const usualLabels = ["person", "car", "truck", "bus", "bicycle", "motorcycle", "dog", "cat", "bird"];
const fillers =
  "a|an|the|in|on|at|by|near|of|to|from|for|with|and|who|that|was|were|show|me|find|all|any|camera|zone|going|" +
  "moving|walking|driving|heading|wearing|stayed|staying|said|saying|says|jacket|coat|shirt|top|trousers|jeans|clothes";
const weekdays = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const partsOfDay: Record<string, [from: number, to: number]> = {
  morning: [5, 12],
  afternoon: [12, 18],
  evening: [18, 24],
  night: [18, 31],
};
const unitSeconds: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const span = String.raw`(\d{1,4}(?:\.\d+)?|an?)? ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|weeks?)`;
const clockTime = String.raw`(\d\d?)(?::(\d\d))? ?(am|pm)?`;

const secondsOf = (count: string, unit: string) => (parseFloat(count) || 1) * (unitSeconds[unit[0] ?? ""] ?? 1);
const between = (start: number, end?: number) => ({ from: rfc3339(start), to: end === undefined ? "" : rfc3339(end) });
const atHour = (day: number, hours: number, minutes = 0) => new Date(day).setHours(hours, minutes, 0, 0);
const literal = (name: string) => name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/[-_ ]/g, "[-_ ]");

function timeRules(now: number, found: Filters): Rule[] {
  function day(time: number, part: string) {
    const [from, to] = partsOfDay[part] ?? [0, 24];
    return between(atHour(time, from), atHour(time, to));
  }
  const ago = (days: number) => dayAround(now, -days).start;
  const part = `(?: (${Object.keys(partsOfDay).join("|")}))?`;
  const weekday = new Date(now).getDay();
  let named: number | undefined;
  return [
    ["last night", () => day(ago(1), "night")],
    ["tonight", () => day(ago(new Date(now).getHours() < 7 ? 1 : 0), "night")],
    ["this week", () => between(ago((weekday + 6) % 7))],
    [`(?:last|past) ${span}`, (count, unit) => between(now - secondsOf(count, unit) * second)],
    [`(?:today|this(?= (?:morning|afternoon|evening)))${part}`, (when) => day(now, when)],
    [`yesterday${part}`, (when) => day(ago(1), when)],
    [
      `(last )?(${weekdays.join("|")})${part}`,
      (last, name, when) => day(ago((weekday - weekdays.indexOf(name) + 7) % 7 || (last ? 7 : 0)), when),
    ],
    [
      String.raw`(\d{4}-\d\d-\d\d)${part}`,
      (date, when) => {
        const period = parseDateValue(date);
        return period && day(period.start + 12 * hour, when);
      },
    ],
    ...(["after|since", "before|until"] as const).map(
      (words): Rule => [
        `(?:${words}) ${clockTime}`,
        (hours, minutes, half) => {
          named ??= found.from ? Date.parse(found.from) : now;
          const time = atHour(named, half ? (+hours % 12) + (half === "pm" ? 12 : 0) : +hours, +minutes);
          if (+hours > 24 || +minutes > 59) return null;
          return { ...(!found.from && day(now, "")), [words === "after|since" ? "from" : "to"]: rfc3339(time) };
        },
      ],
    ),
  ];
}

function nameRules({ cameras, zones, labels }: Vocabulary): Rule[] {
  const names = [
    ...cameras.map((camera) => [camera, "", { camera }] as const),
    ...zones.map((zone) => [zone, "", { zone }] as const),
    ...[...labels, ...usualLabels].map((label) => [label, "(?:e?s)?", { label }] as const),
  ];
  // The longest first, so that "front door" is not taken for "front".
  return names.sort(([a], [b]) => b.length - a.length).map(([name, plural, set]) => [literal(name) + plural, () => set]);
}

/** Reads what was typed as filters. Quoted words, and any that mean nothing else, are taken as spoken. */
export function understand(typed: string, vocabulary: Vocabulary, now: number): Filters {
  const found: Filters = {};
  const spoken: string[] = [];
  let rest = typed.replace(/["“„«]([^"“”»]*)["“”»]?|(?<!\S)['‘](.*?)['’](?![\p{L}\p{N}])/gu, (_, double, single) => {
    const words = String(double ?? single).trim();
    if (words) spoken.push(words.includes(" ") ? `"${words}"` : words);
    return " ";
  });
  rest = rest.replace(/[\s,;?!]+|\.$/g, " ").toLowerCase();

  const rules: Rule[] = [
    [`(?:over|longer than|more than|at least|>) ?${span}`, (count, unit) => ({ min_stay: `${secondsOf(count, unit)}` })],
    [`(?:under|shorter than|less than|at most|<) ?${span}`, (count, unit) => ({ max_stay: `${secondsOf(count, unit)}` })],
    ...timeRules(now, found),
    ...nameRules(vocabulary),
    [`(?:(?:left|right) to )(left|right)`, (direction) => ({ direction })],
    [`(${directions.join("|")})(?:wards?)?`, (direction) => ({ direction })],
    [`(?:dark |light )?(${colours.join("|")})`, (colour) => ({ colour })],
    [`(${sizes.join("|")})`, (size) => ({ size })],
    ...Object.entries(synonyms).map(([words, set]): Rule => [words, () => set]),
    [fillers, () => ({})],
  ];
  for (const [pattern, read] of rules) {
    for (const match of [...rest.matchAll(new RegExp(`(?<!\\S)(?:${pattern})(?!\\S)`, "giu"))]) {
      const set = read(...match.slice(1).map((group: string | undefined) => group ?? ""));
      if (!set) continue;
      Object.assign(found, set);
      rest = rest.slice(0, match.index) + " ".repeat(match[0].length) + rest.slice(match.index + match[0].length);
    }
  }
  const q = [...spoken, ...rest.split(" ").filter(Boolean)].join(" ");
  return q ? { ...found, q } : found;
}

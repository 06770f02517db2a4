import { parseDateValue, parseMoment, rfc3339 } from "./time/period.ts";

export interface HistoryRoute {
  page: "history";
  camera: string | null;
  /** The moment to play. */
  at: number | null;
  /** The cameras that play in step with it. */
  companions?: string[];
  /** What the address had for the moment, if that is no time. */
  unreadable?: string;
}

export const countPeriods = [1, 7, 30];

/** What is left out stands for all cameras, all labels, one day and today. */
export interface CountsRoute {
  page: "counts";
  camera?: string;
  label?: string;
  days?: number;
  /** The last day, as a date input has it. */
  day?: string;
}

interface SetupRoute {
  page: "setup";
  id: string;
  section: string | null;
}

/** Its page reads and writes what follows the "?". */
export interface QueryRoute {
  page: "review" | "search" | "changes";
  query: string;
}

const plainPages = ["speech", "diagnostics", "accounts"] as const;

export type Route =
  | { page: "cameras" }
  | { page: "camera"; id: string }
  | SetupRoute
  | HistoryRoute
  | CountsRoute
  | QueryRoute
  /** With a camera, it offers a new rule for that one. */
  | { page: "alerts"; camera: string | null }
  | { page: (typeof plainPages)[number] };

export function href(route: Route): string {
  switch (route.page) {
    case "cameras":
      return "#/";
    case "camera":
      return `#/cameras/${encodeURIComponent(route.id)}`;
    case "setup":
      return `#/cameras/${encodeURIComponent(route.id)}/setup${route.section === null ? "" : `/${route.section}`}`;
    case "history": {
      if (route.camera === null) return "#/history";
      const parts = (route.companions ?? []).map((id) => `with=${encodeURIComponent(id)}`);
      if (route.at !== null) parts.push(`at=${new Date(route.at).toISOString()}`);
      return `#/history/${encodeURIComponent(route.camera)}${parts.length > 0 ? "?" : ""}${parts.join("&")}`;
    }
    case "counts": {
      const { camera = "", label = "", days = 1, day = "" } = route;
      const chosen = Object.entries({ camera, label, days: days === 1 ? "" : String(days), day });
      const query = new URLSearchParams(chosen.filter(([, value]) => value !== "")).toString();
      return query === "" ? "#/counts" : `#/counts?${query}`;
    }
    case "alerts":
      return route.camera === null ? "#/alerts" : `#/alerts?camera=${encodeURIComponent(route.camera)}`;
    case "review":
    case "search":
    case "changes":
      return `#/${route.page}${route.query && `?${route.query}`}`;
    default:
      return `#/${route.page}`;
  }
}

/** "Who took this?", on a camera's picture of that moment. */
export const changesHref = (camera: string, at: number) =>
  href({ page: "changes", query: `camera=${encodeURIComponent(camera)}&at=${rfc3339(at)}` });

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // Typed with a bare "%".
  }
}

/** A link that is copied out of a message often takes a full stop or a bracket with it. */
const withoutStray = (text: string) => text.replace(/[^\p{L}\p{M}\p{N}]+$/u, "");

/** The known name that a link means, if need be without the stray characters at its end. Else the name as it is. */
export function meantName(name: string, known: string[]): string {
  const fits = known.filter((each) => name.startsWith(each) && withoutStray(name.slice(each.length)) === "");
  return fits.sort((a, b) => b.length - a.length)[0] ?? name;
}

function historyRoute(camera: string | null, query: URLSearchParams): HistoryRoute {
  const text = query.get("at") ?? "";
  const at = parseMoment(text);
  const companions = query.getAll("with").filter((id) => id !== "");
  return {
    page: "history",
    camera,
    at,
    ...(companions.length > 0 && { companions }),
    ...(at === null && text !== "" && { unreadable: text }),
  };
}

function countsRoute(query: URLSearchParams): CountsRoute {
  const [camera, label] = [query.get("camera"), query.get("label")];
  const days = parseInt(query.get("days") ?? "");
  const day = query.get("day")?.slice(0, 10) ?? "";
  return {
    page: "counts",
    ...(camera && { camera }),
    ...(label && { label }),
    ...(countPeriods.includes(days) && { days }),
    ...(parseDateValue(day) && { day }),
  };
}

export function parseRoute(hash: string): Route {
  const [, path = "", search] = /^#\/([^?]*)(?:\?(.*))?$/.exec(hash) ?? [];
  const query = new URLSearchParams(search);
  const [first = "", name = "", ...rest] = path.split("/").map(decoded);
  const [subpage, section = ""] = rest.map(withoutStray);
  const page = withoutStray(first);
  switch (page) {
    case "history":
      return historyRoute(name === "" ? null : name, query);
    case "review":
    case "search":
    case "changes":
      return { page, query: search ?? "" };
    case "counts":
      return countsRoute(query);
    case "alerts":
      return { page, camera: query.get("camera") };
    case "cameras":
      if (name === "") return { page };
      if (subpage !== "setup") return { page: "camera", id: name };
      return { page: "setup", id: name, section: /^[\w-]+$/.test(section) ? section : null };
    default:
      return { page: plainPages.find((each) => each === page) ?? "cameras" };
  }
}

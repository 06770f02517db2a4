import { href } from "../../route.ts";
import { parseMoment, rfc3339 } from "../../time/period.ts";

/** An empty value stands for any. */
export interface Filter {
  camera: string;
  label: string;
  severity: "" | "alert" | "activity";
  q: string;
  /** Only visits that began before this. */
  to: string;
}

export const anything: Filter = { camera: "", label: "", severity: "", q: "", to: "" };

export const isNarrowed = (filter: Filter) => Object.values(filter).some((value) => value !== "");

/** What an address asks for, and the visit that it opens. */
export function parseQuery(query: string): { filter: Filter; visit: number | null } {
  const given = new URLSearchParams(query);
  const text = (key: string) => given.get(key) ?? "";
  const [severity, to] = [text("severity"), parseMoment(text("to"))];
  // A link that is copied out of a message often takes a full stop with it.
  const visit = /^\d{1,15}(?!\d)/.exec(text("visit"));
  return {
    filter: {
      camera: text("camera"),
      label: text("label"),
      severity: severity === "alert" || severity === "activity" ? severity : "",
      q: text("q"),
      to: to === null ? "" : rfc3339(to),
    },
    visit: visit && Number(visit[0]),
  };
}

export function reviewHref(filter: Filter, visit: number | null = null): string {
  const chosen = Object.entries({ ...filter, visit: String(visit ?? "") }).filter(([, value]) => value !== "");
  return href({ page: "review", query: new URLSearchParams(chosen).toString() });
}

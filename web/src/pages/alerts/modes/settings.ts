import type { Window } from "../../../api/alerts.ts";
import type { ModeSettings } from "../../../api/modes.ts";
import { capitalise } from "../../../events/wording.ts";
import { quotedList } from "../../../ui/wording.ts";

export type FullSettings = Required<ModeSettings>;

const either = new Intl.ListFormat("en", { type: "disjunction" });

/** The server leaves out what has its default, and a built-in mode that nobody has changed. */
export function withDefaults(name: string, stated: Partial<ModeSettings> = {}): FullSettings {
  const lists = { cameras: [], zones: [], schedule: [], no_recording: [], no_listening: [], cameras_off: [] };
  return { labels: name === "home" ? [] : ["person"], triggers: true, watchwords: true, ...lists, ...stated };
}

/** A merge patch of what differs. An emptied list is removed, but for the labels, which would then be the default's. */
export function patchOf(before: FullSettings, after: FullSettings): Record<string, unknown> {
  const changed = (Object.keys(after) as (keyof FullSettings)[])
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map((key) => [key, key !== "labels" && JSON.stringify(after[key]) === "[]" ? null : after[key]] as const);
  return Object.fromEntries(changed);
}

export function alertsText({ labels, cameras, zones, triggers, watchwords }: FullSettings): string {
  const among = (lead: string, names: string[]) =>
    names.length > 0 ? ` ${lead} ${either.format(names.map((name) => `“${name}”`))}` : "";
  const causes = [
    labels.length > 0 && either.format(labels) + among("on", cameras) + among("in", zones),
    triggers && "doorbells and sensors",
    watchwords && "watchwords",
  ].filter((cause) => cause !== false);
  return causes.length > 0 ? `Alerts: ${causes.join(" · ")}` : "No alerts";
}

export function restrictionsText({ cameras_off, no_recording, no_listening }: FullSettings): string {
  return Object.entries({ "Turns off": cameras_off, "Does not record": no_recording, "Does not listen to": no_listening })
    .filter(([, cameras]) => cameras.length > 0)
    .map(([lead, cameras]) => `${lead} ${quotedList(cameras)}`)
    .join(" · ");
}

export const scheduleText = (schedule: Window[]) =>
  schedule.map(({ days = [], from, to }) => `${days.map(capitalise).join(", ") || "daily"} ${from}–${to}`).join("; ");

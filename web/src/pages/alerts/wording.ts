import type { Rule, Weekday, Window } from "../../api/alerts.ts";
import { capitalise, typeNames } from "../../events/wording.ts";

export const weekdays: Weekday[] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

const either = new Intl.ListFormat("en", { type: "disjunction" });
const both = new Intl.ListFormat("en");

const ruleTypeNames = new Map(Object.entries({ visit: "A visit", health: "A failure", ...typeNames }));

export const typeName = (type: string) => ruleTypeNames.get(type) ?? type;

function windowText({ days = [], from, to }: Window): string {
  const everyDay = days.length === 0 || weekdays.every((day) => days.includes(day));
  return `${everyDay ? "" : `${days.map(capitalise).join(", ")} `}${from}–${to}`;
}

/** What a rule asks for, as short phrases. What it leaves open is left out, but for the type and the camera. */
export function describeRule(rule: Rule, timeZone = ""): string[] {
  const quoted = (lead: string, names: string[] = [], list = either) =>
    names.length > 0 ? `${lead} ${list.format(names.map((name) => `“${name}”`))}` : "";
  const schedule = rule.schedule?.map(windowText).join("; ");
  const zone = rule.time_zone ?? timeZone;
  return [
    capitalise(either.format(rule.types?.map((type) => typeName(type).toLowerCase()) ?? [])) || "Any raw event",
    either.format(rule.labels ?? []),
    quoted("on", rule.cameras) || "on any camera",
    quoted("in", rule.zones),
    quoted("across", rule.lines),
    quoted("saying", rule.phrases),
    quoted("in the mode", rule.modes),
    schedule && zone ? `${schedule} in ${zone}` : (schedule ?? ""),
    rule.webhooks?.length === 0 ? `to MQTT${rule.push ? "" : " only"}` : quoted("to", rule.webhooks, both),
    rule.push ? "also to devices" : "",
  ].filter((part) => part !== "");
}

/** A record's own entry. A name such as "constructor" finds nothing else. */
export const entryOf = <T>(record: Record<string, T>, name: string) =>
  Object.hasOwn(record, name) ? record[name] : undefined;

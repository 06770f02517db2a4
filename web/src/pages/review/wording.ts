import type { Visit } from "../../api/types.ts";
import { dayAround, second } from "../../time/period.ts";
import { dayText } from "../../time/wording.ts";

/** Such as "40 s" or "2 min 5 s". Past ten minutes, seconds are left out. */
function stayText(ms: number): string {
  const seconds = Math.round(ms / second);
  if (seconds < 60) return `${seconds}\u00a0s`;
  if (seconds >= 600 || seconds % 60 === 0) return `${Math.round(seconds / 60)}\u00a0min`;
  return `${Math.floor(seconds / 60)}\u00a0min ${seconds % 60}\u00a0s`;
}

/** Such as "a person for 40 s". A ring at the door has no length. */
export function happening({ summary, start, end }: Pick<Visit, "summary" | "start" | "end">): string {
  const length = end === null ? 0 : Date.parse(end) - Date.parse(start);
  return length < second ? summary : `${summary} for ${stayText(length)}`;
}

export function dayHeading(time: number, now: number): string {
  const { start } = dayAround(time);
  if (start === dayAround(now).start) return "Today";
  return start === dayAround(now, -1).start ? "Yesterday" : dayText(time);
}

import type { Survey } from "../../api/history.ts";
import { type Period, second } from "../../time/period.ts";
import { stepFor } from "./view.ts";

/** How far an arrow key moves, or 0 for another key. */
export function arrowStep({ key, shiftKey }: Pick<KeyboardEvent, "key" | "shiftKey">, view: Period): number {
  const sign = ["ArrowRight", "ArrowUp"].includes(key) ? 1 : ["ArrowLeft", "ArrowDown"].includes(key) ? -1 : 0;
  return sign * stepFor(view, shiftKey ? 12 : 180);
}

/** Where a key that jumps leads from a time: to the day's first or last footage, or the nearest activity. */
export function jumpTarget(key: string, time: number, whole: Survey | null, inView: Survey | null): number | undefined {
  const surveys = [inView, whole].map((survey) => survey?.activity.map(({ start }) => start) ?? []);
  const last = whole?.spans.at(-1);
  switch (key) {
    case "Home":
      return whole?.spans[0]?.start;
    case "End":
      return last && Math.max(last.start, last.end - 5 * second);
    case "PageDown":
      return surveys.flatMap((starts) => starts.find((start) => start > time) ?? [])[0];
    case "PageUp":
      // Playing has moved on a little since the last jump.
      return surveys.flatMap((starts) => starts.findLast((start) => start < time - 2 * second) ?? [])[0];
    default:
      return undefined;
  }
}

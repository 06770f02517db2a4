import { useCallback, useMemo } from "preact/hooks";
import { fetchSurvey } from "../../api/history.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { minute, type Period, second } from "../../time/period.ts";
import { useSettled } from "../../ui/hooks.ts";
import { detailFor } from "./view.ts";

const settleMs = 150;

function useSurvey(camera: string, { start, end, buckets }: ReturnType<typeof detailFor>, presentMs: number) {
  const load = useCallback(() => fetchSurvey(camera, { start, end }, buckets), [camera, start, end, buckets]);
  // The past changes too, as footage is pruned.
  return useFetched(load, end > Date.now() - minute ? presentMs : 5 * minute);
}

/** What a camera has for a day, and for the part in view more finely. Each is null while it loads. */
export function useSurveys(camera: string, day: Period, view: Period) {
  const settled = useSettled(
    useMemo(() => detailFor(day, view), [day, view]),
    settleMs,
  );
  const whole = useSurvey(camera, detailFor(day, day), 30 * second);
  const detail = useSurvey(camera, settled, 5 * second);
  const { last, error } = detail;
  function reload() {
    whole.reload();
    detail.reload();
  }
  const fits = last?.camera === camera && last.period.start <= view.start && view.end <= last.period.end;
  return { whole: whole.value, inView: fits ? last : whole.value, error: whole.error ?? error, reload };
}

import type { Camera } from "../api/types.ts";
import { flowOf, type Recent, skipped } from "./samples.ts";
import { stageInfo } from "./stages.ts";

/** The share of frames that the server itself takes for pressure. */
const muchSkipped = 0.05;

/** What is wrong just now, each with what to do about it. */
export function findings(recent: Recent, cameras: Camera[]): string[] {
  const { now, then } = recent;
  const found: string[] = [];
  if (now.overload.step > 0) found.push(`The server is overloaded: ${now.overload.reason}.`);
  for (const { id, state, error } of cameras) {
    if (state === "offline") found.push(`“${id}” is offline${error ? `: ${error}` : ""}. The server keeps trying.`);
    const corrupt = (stats: Recent["now"]) => stats.cameras.find((each) => each.id === id)?.frames_corrupt ?? 0;
    if (corrupt(now) > corrupt(then)) found.push(`“${id}” is sending damaged frames. Check its network link.`);
    const frames = flowOf(recent, "motion", id)?.gained;
    if (frames && skipped(frames) > Math.max(2, muchSkipped * frames.offered)) {
      const share = Math.round((100 * skipped(frames)) / frames.offered);
      found.push(`${share}% of the frames of “${id}” are skipped. Give it a smaller analysis stream.`);
    }
  }
  for (const name of new Set(now.stages.map((stage) => stage.name))) {
    const failed = flowOf(recent, name, null)?.gained.failed ?? 0;
    if (failed > 0)
      found.push(`${stageInfo(name).title}: ${failed} failed just now. The server's log gives the cause.`);
  }
  if (flowOf(recent, "speech", null)?.gained.refused) {
    found.push("Speech requests are being refused. Send fewer at once, or use a smaller model.");
  }
  if (now.storage.error) found.push(`Footage cannot be stored: ${now.storage.error}.`);
  if (now.database.error) found.push(`The database is failing: ${now.database.error}.`);
  return found;
}

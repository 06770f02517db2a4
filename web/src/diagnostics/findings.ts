import { type ClusterNode, isRunning, isUnplaced } from "../api/nodes.ts";
import type { Camera } from "../api/types.ts";
import { flowOf, type Recent, skipped } from "./samples.ts";
import { stageInfo } from "./stages.ts";

/** The share of frames that the server itself takes for pressure. */
const muchSkipped = 0.05;

/** The node that answers tells of its own load in more detail. */
export function nodeFindings(nodes: ClusterNode[]): string[] {
  const found: string[] = [];
  for (const node of nodes) {
    const { name, state, self, load } = node;
    if (state === "down") found.push(`Node “${name}” is down. Start it, or forget it if it is gone for good.`);
    if (state === "silent") found.push(`Node “${name}” has missed heartbeats. Check its link to the database.`);
    if (self || !isRunning(node)) continue;
    if (load.version !== undefined && load.overload !== "none") found.push(`Node “${name}” is overloaded.`);
    if (!node.same_file) {
      found.push(`The configuration file of node “${name}” declares other cameras. Give every node the same ones.`);
    }
  }
  return found;
}

/** What is wrong just now, each with what to do about it. */
export function findings(recent: Recent, cameras: Camera[]): string[] {
  const { now, then } = recent;
  const found: string[] = [];
  if (now.overload.step > 0) found.push(`The server is overloaded: ${now.overload.reason}.`);
  for (const camera of cameras) {
    const { id, state, error } = camera;
    if (isUnplaced(camera)) found.push(`No node runs “${id}” at the moment. One should take it within seconds.`);
    else if (state === "offline") found.push(`“${id}” is offline${error ? `: ${error}` : ""}. The server keeps trying.`);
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

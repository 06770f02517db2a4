import type { Stage, Stats } from "../api/types.ts";

function sum<Key extends string>(rows: Record<Key, number>[], key: Key): number {
  return rows.reduce((total, row) => total + row[key], 0);
}

const isSpeech = ({ name }: Stage) => name.split(".")[0] === "speech";

/** These count packets, sound, messages, jobs and a backlog on disk, which would swamp the figures for frames. */
const countedApart = [
  "record",
  "mask",
  "mask.footage",
  "listen",
  "events.spool",
  "alerts",
  "webhooks",
  "mqtt",
  "mqtt.commands",
  "ptz",
  "batches",
];

const isAnalysis = (stage: Stage) => !isSpeech(stage) && !countedApart.includes(stage.name);

/** The server's figures for one camera, or with null, for all that it runs. Null for a camera that it does not run. */
export function totals(stats: Stats, camera: string | null) {
  const cameras = stats.cameras.filter(({ id }) => camera === null || id === camera);
  if (camera !== null && cameras.length === 0) return null;
  const stages = stats.stages.filter((stage) => isAnalysis(stage) && (camera === null || stage.camera === camera));
  // An idle camera's packets wait, and are replaced, by design.
  const idle = new Set<string | null>(cameras.filter(({ idle }) => idle).map(({ id }) => id));
  const waiting = stages.filter((stage) => stage.name !== "decode" || !idle.has(stage.camera));
  return {
    fps: sum(cameras, "fps"),
    corrupt: sum(cameras, "frames_corrupt"),
    restarts: sum(cameras, "restarts"),
    replaced: sum(stages.filter(({ name }) => name !== "decode"), "replaced"),
    evicted: sum(stages, "evicted"),
    queued: sum(waiting, "queued"),
  };
}

/** Partial results are left out: they are skipped by design. */
export function speechTotals(stats: Stats) {
  const stages = stats.stages.filter((stage) => isSpeech(stage) && stage.name !== "speech.partial");
  return { running: sum(stages, "running"), queued: sum(stages, "queued"), refused: sum(stages, "refused") };
}

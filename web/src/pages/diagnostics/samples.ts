import { type Latency, type Ledger, ledgerCounts, outcomes, type Stats } from "../../api/types.ts";

export const keptMs = 120_000;
/** Rates are taken over this long. */
const recentMs = 10_000;

export interface Sample {
  time: number;
  /** The id of the node that answered, if the server is one of several. */
  node?: string;
  stats: Stats;
}

/** A restart of the server sets its counts back, and another node has other counts, so both end the history. */
export function withSample(samples: Sample[], added: Sample): Sample[] {
  const kept = samples.filter(({ time }) => time >= added.time - keptMs);
  return kept.some(({ node, stats }) => node !== added.node || stats.uptime > added.stats.uptime)
    ? [added]
    : [...kept, added];
}

/** Of one camera and what all share, or with null, of everything. */
const stagesOf = (stats: Stats, name: string, camera: string | null) =>
  stats.stages.filter((stage) => stage.name === name && [null, camera ?? stage.camera].includes(stage.camera));

export const camerasOf = (stats: Stats, camera: string | null) =>
  stats.cameras.filter(({ id }) => camera === null || id === camera);

const ledgerFrom = (count: (key: keyof Ledger) => number) =>
  Object.fromEntries(ledgerCounts.map((key) => [key, count(key)])) as Ledger;

/** Percentiles cannot be added up, so several cameras are shown by the slowest. */
export const slowest = (latencies: Latency[], key: keyof Latency) => Math.max(0, ...latencies.map((each) => each[key]));

export const latencyOf = (stats: Stats, name: string, camera: string | null, kind: "wait_ms" | "run_ms") =>
  stagesOf(stats, name, camera).map((stage) => stage[kind]);

export function balances(ledger: Ledger): boolean {
  const ended = outcomes.reduce((sum, outcome) => sum + ledger[outcome], 0);
  const { offered, refused, accepted, queued, running } = ledger;
  return offered === refused + accepted && accepted === queued + running + ended;
}

export const skipped = (ledger: Ledger) =>
  ledger.refused + ledger.replaced + ledger.evicted + ledger.expired + ledger.cancelled;

/** A camera that comes back from another node brings its old counts, so it is measured from when it came. */
function withArrivals(earlier: Stats, later: Stats): Stats {
  const known = new Set(earlier.cameras.map(({ id }) => id));
  const arrived = new Set<string | null>(later.cameras.map(({ id }) => id).filter((id) => !known.has(id)));
  return {
    ...earlier,
    cameras: [...earlier.cameras, ...later.cameras.filter(({ id }) => arrived.has(id))],
    stages: [...earlier.stages, ...later.stages.filter(({ camera }) => arrived.has(camera))],
  };
}

/** The newest sample, and the one that rates are measured from. */
export function recently(samples: Sample[]) {
  const now = samples.at(-1);
  const then = now && (samples.slice(0, -1).findLast(({ time }) => time <= now.time - recentMs) ?? samples[0]);
  if (!now || !then) return null;
  const since = samples.slice(samples.indexOf(then)).map(({ stats }) => stats);
  return { now: now.stats, then: since.reduce(withArrivals), seconds: (now.time - then.time) / 1000 };
}

export type Recent = NonNullable<ReturnType<typeof recently>>;

/** A stage's ledger, and what it gained lately. Null if the server has no such stage. */
export function flowOf({ now, then }: Recent, name: string, camera: string | null) {
  const stages = stagesOf(now, name, camera);
  if (stages.length === 0) return null;
  const earlier = new Map(stagesOf(then, name, camera).map((stage) => [stage.camera, stage]));
  return {
    total: ledgerFrom((key) => stages.reduce((sum, stage) => sum + stage[key], 0)),
    gained: ledgerFrom((key) =>
      stages.reduce((sum, stage) => sum + Math.max(stage[key] - (earlier.get(stage.camera)?.[key] ?? 0), 0), 0),
    ),
  };
}

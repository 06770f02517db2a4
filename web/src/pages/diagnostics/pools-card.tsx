import { useEffect, useState } from "preact/hooks";
import type { Load } from "../../api/types.ts";
import { Card } from "../../ui/card.tsx";
import { keptMs } from "./samples.ts";
import { Trend } from "./trend.tsx";
import { durationText, figure } from "./wording.ts";

type Pool = Load["pools"][string];
type Decision = Pool["decisions"][number];

const reasons: Record<Decision["reason"], string> = {
  cores_free: "work waited while cores were free",
  workers_blocked: "the workers were waiting, not computing",
  queue_filling: "the queue was filling",
  idle: "threads were idle",
  cores_needed: "other work needed the cores",
  resized: "the settings asked for it",
};

const grows = ({ max_threads, core_threads, decisions }: Pool) => max_threads > core_threads || decisions.length > 0;

function Decisions({ decisions }: { decisions: Decision[] }) {
  if (decisions.length === 0) return <p class="hint">Its size has not changed since the start.</p>;
  return (
    <ul class="decisions" aria-label="Changes of size">
      {decisions.toReversed().map(({ time, from, to, reason }) => (
        <li key={`${time} ${from}`}>
          <time dateTime={time}>{new Date(time).toLocaleTimeString()}</time>
          {` ${to > from ? "Grew" : "Shrank"} from ${from} to ${to} threads, as ${reasons[reason]}.`}
        </li>
      ))}
    </ul>
  );
}

export function PoolsCard({ load }: { load: Load }) {
  const [chosen, setChosen] = useState("database");
  const [history, setHistory] = useState<{ time: number; load: Load }[]>([]);
  useEffect(() => {
    const time = Date.now();
    setHistory((old) => [...old.filter((sample) => sample.time >= time - keptMs), { time, load }]);
  }, [load]);

  const pools = Object.entries(load.pools).sort(([, a], [, b]) => Number(grows(b)) - Number(grows(a)));
  const pool = load.pools[chosen];
  const samples = history.flatMap(({ time, load }) => {
    const stats = load.pools[chosen];
    return stats ? { time, stats } : [];
  });
  const choice = (
    <select aria-label="Pool" value={chosen} onChange={(event) => setChosen(event.currentTarget.value)}>
      {pools.map(([name]) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Card
      title="Workers"
      about={
        pool &&
        `${pool.busy_threads} of ${pool.threads} threads are busy. This pool may have up to ${pool.max_threads}.`
      }
      action={choice}
    >
      <div class="pool-trends">
        <Trend
          samples={samples}
          series={{ Threads: (each) => each.threads, Busy: (each) => each.busy_threads }}
          format={figure}
        />
        <Trend samples={samples} series={{ Queued: (each) => each.queue_length }} format={figure} />
        <Trend samples={samples} series={{ Wait: (each) => each.predicted_wait_ms }} format={durationText} />
      </div>
      {pool && <Decisions decisions={pool.decisions} />}
    </Card>
  );
}

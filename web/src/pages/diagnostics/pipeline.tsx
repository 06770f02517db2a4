import { camerasOf, flowOf, latencyOf, type Recent, skipped, slowest } from "./samples.ts";
import { stageInfo, stageOrder } from "./stages.ts";
import { durationText, figure } from "./wording.ts";

interface Props {
  recent: Recent;
  camera: string | null;
  selected: string;
  onSelect: (stage: string) => void;
}

function StageButton({ name, recent, camera, selected, onSelect }: Props & { name: string }) {
  const flow = flowOf(recent, name, camera);
  if (!flow) return null;
  const { gained, total } = flow;
  // What idling saves is no loss.
  const saved = name === "decode" ? gained.replaced : 0;
  const parts = { good: gained.completed + saved, warn: skipped(gained) - saved, bad: gained.failed };
  const idle = parts.good + parts.warn + parts.bad === 0;
  const time = slowest(latencyOf(recent.now, name, camera, "run_ms"), "p95");
  return (
    <button
      type="button"
      class="node"
      data-stage={name}
      aria-pressed={name === selected}
      onClick={() => onSelect(name)}
    >
      <strong>{stageInfo(name).title}</strong>
      <span>
        {idle ? "Idle" : `${figure(gained.completed / recent.seconds)}/s · ${durationText(time)}`}
        {total.queued > 1 && ` · ${total.queued} queued`}
      </span>
      <span class="meter">
        {Object.entries(parts).map(([tone, count]) => (
          <i key={tone} data-tone={tone} style={{ flexGrow: count }} />
        ))}
      </span>
    </button>
  );
}

/** The stages as a tree, each after the one that feeds it. */
export function Pipeline(props: Props) {
  const { recent, camera } = props;
  const names = [...new Set([...stageOrder, ...recent.now.stages.map(({ name }) => name)])];
  const present = names.filter((name) => flowOf(recent, name, camera));
  const cameras = camerasOf(recent.now, camera);

  /** The nearest stage before it that the server has. */
  function feeder(name: string): string | null {
    const { after } = stageInfo(name);
    return after === null || after === "cameras" || present.includes(after) ? after : feeder(after);
  }

  function branches(from: string | null) {
    const fed = present.filter((name) => feeder(name) === from);
    return (
      fed.length > 0 && (
        <ul>
          {fed.map((name) => (
            <li key={name}>
              <StageButton {...props} name={name} />
              {branches(name)}
            </li>
          ))}
        </ul>
      )
    );
  }

  /** How many stages lead up to it, itself included. */
  const depth = (name: string | null): number => (name === null || name === "cameras" ? 0 : 1 + depth(feeder(name)));

  const others = branches(null);
  return (
    <div class="pipeline" style={{ "--levels": 1 + Math.max(4, ...present.map(depth)) }}>
      <div class="source">
        <p class="node">
          <strong>{cameras.length === 1 ? "Camera" : `${cameras.length} cameras`}</strong>
          <span>{figure(cameras.reduce((sum, { fps }) => sum + fps, 0))} frames/s</span>
        </p>
        {branches("cameras")}
      </div>
      {others && (
        <div class="source">
          <p class="node">
            <strong>Speech</strong>
            <span>Uploads and sound</span>
          </p>
          {others}
        </div>
      )}
      <p class="key hint">
        <span data-tone="good">Done</span>
        <span data-tone="warn">Skipped</span>
        <span data-tone="bad">Failed</span>
      </p>
    </div>
  );
}

import type { ComponentChildren } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { ClusterNode } from "../api/nodes.ts";
import type { Stats } from "../api/types.ts";
import { href } from "../route.ts";
import { byteSize } from "../ui/wording.ts";
import { frameMeter } from "../video/frame-meter.ts";
import { summary } from "./health.ts";
import { speechTotals, totals } from "./totals.ts";

const sampleMs = 2000;
const compact = new Intl.NumberFormat(undefined, { notation: "compact" });
const count = (value?: number) => (value === undefined ? "–" : compact.format(value));
const rate = (value?: number) => value?.toFixed(1) ?? "–";

function useClientFps(): number | undefined {
  const [fps, setFps] = useState<number>();
  useEffect(() => {
    const sample = () => ({ time: performance.now(), shown: frameMeter.shown });
    let last = sample();
    const timer = setInterval(() => {
      const now = sample();
      setFps((1000 * (now.shown - last.shown)) / (now.time - last.time));
      last = now;
    }, sampleMs);
    return () => clearInterval(timer);
  }, []);
  return fps;
}

function Figure({ name, value, children }: { name: string; value: string; children: string }) {
  const id = useId();
  return (
    <span class="figure" tabIndex={0} aria-describedby={id}>
      {name} <b>{value}</b>{" "}
      <span class="tip" id={id} role="tooltip">
        {children}
      </span>
    </span>
  );
}

interface Props {
  stats: Stats | null;
  /** The one that gave the figures, if the server is one of several. */
  node?: ClusterNode;
}

interface LineProps extends Props {
  /** What it means that the figures are one node's. */
  ofNode: string;
  children: ComponentChildren;
}

function Line({ stats, node, ofNode, children }: LineProps) {
  const { tone, text } = summary(stats?.health ?? null);
  return (
    // The figures change all the time, so a screen reader is not to announce them.
    <div class="status" role="status" aria-live="off">
      <a class="state health" data-tone={tone} href={href({ page: "diagnostics" })}>
        {text}
      </a>
      {node && (
        <span class="group">
          <Figure name="Figures of node" value={node.name}>
            {ofNode}
          </Figure>
        </span>
      )}
      {children}
    </div>
  );
}

export function StatusLine({ stats, node, camera }: Props & { camera: string | null }) {
  const server = stats && totals(stats, camera);
  return (
    <Line
      stats={stats}
      node={node}
      ofNode="The server's figures cover only the cameras that this node runs. Diagnostics says which those are."
    >
      <span class="group">
        <Figure name="Server FPS" value={rate(server?.fps)}>
          Frames a second that the server handles, summed over the cameras on this page.
        </Figure>
        <Figure name="Client FPS" value={rate(useClientFps())}>
          Frames a second that this browser shows, summed over the tiles on screen.
        </Figure>
      </span>
      <span class="group">
        <Figure name="Corrupt" value={count(server?.corrupt)}>
          Frames that arrived damaged. If this keeps rising, check the camera's network link.
        </Figure>
        <Figure name="Replaced" value={count(server?.replaced)}>
          Work skipped because a newer frame came first. This is how a busy server stays current.
        </Figure>
        <Figure name="Evicted" value={count(server?.evicted)}>
          Work pushed out of a full queue. If this keeps rising, give cameras a smaller analysis stream.
        </Figure>
        <Figure name="Dropped" value={count(frameMeter.dropped)}>
          Frames that this browser was too busy to show since the page loaded. Analysis is not affected.
        </Figure>
      </span>
      <span class="group">
        <Figure name="Queue" value={count(server?.queued)}>
          Work that is waiting on the server now, over all the cameras' stages.
        </Figure>
        <Figure name="Restarts" value={count(server?.restarts)}>
          Times that the server had to reconnect to a camera.
        </Figure>
      </span>
    </Line>
  );
}

export function StorageStatusLine({ stats, node }: Props) {
  const size = (bytes?: number) => (bytes === undefined ? "–" : byteSize(bytes));
  return (
    <Line stats={stats} node={node} ofNode="Each node has a disk of its own. Diagnostics shows them all.">
      <span class="group">
        <Figure name="Footage" value={size(stats?.storage.recording_bytes)}>
          The size of all recordings on this server.
        </Figure>
        <Figure name="Limit" value={size(stats?.storage.max_bytes)}>
          The most footage that is kept. Past it, the oldest that has no star is deleted.
        </Figure>
        <Figure name="Free" value={size(stats?.storage.free_bytes)}>
          Space left on the disk that holds the recordings.
        </Figure>
        <Figure name="Reserve" value={size(stats?.storage.reserve_bytes)}>
          Space that is kept free, by deleting the oldest footage that has no star.
        </Figure>
      </span>
    </Line>
  );
}

export function SpeechStatusLine({ stats, node }: Props) {
  const server = stats && speechTotals(stats);
  const model = stats?.models.find(({ purpose }) => purpose === "speech");
  return (
    <Line stats={stats} node={node} ofNode="Each node has a queue of its own. Diagnostics shows them all.">
      <span class="group">
        <Figure name="Model" value={model?.name ?? "–"}>
          The Whisper model in use. A larger one in speech.model is more accurate, and slower.
        </Figure>
      </span>
      <span class="group">
        <Figure name="Running" value={count(server?.running)}>
          Files and utterances that are being transcribed now, for all users.
        </Figure>
        <Figure name="Queue" value={count(server?.queued)}>
          Files and utterances that are waiting their turn, for all users.
        </Figure>
        <Figure name="Refused" value={count(server?.refused)}>
          Requests turned away since the server started, as when it was full.
        </Figure>
      </span>
    </Line>
  );
}

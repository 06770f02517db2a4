import { useState } from "preact/hooks";
import { type ClusterNode, forgetNode, isRunning, type NodeLoad } from "../../api/nodes.ts";
import { capitalise } from "../../events/wording.ts";
import { useRights } from "../../session/rights.ts";
import { momentText } from "../../time/wording.ts";
import { Badge, Card, Entry, type Tone } from "../../ui/card.tsx";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { byteSize, counted } from "../../ui/wording.ts";
import { durationText } from "./wording.ts";

const states: Record<ClusterNode["state"], { tone?: Tone; meaning?: string }> = {
  up: { tone: "good" },
  draining: { tone: "warn", meaning: "It is finishing its work, and then stops." },
  silent: { tone: "warn", meaning: "It has missed heartbeats, but keeps its cameras for now." },
  down: { tone: "bad", meaning: "Its footage is out of reach until it is back." },
  stopped: { meaning: "Its footage is out of reach until it is started." },
};

function Fact({ name, value, share }: { name: string; value: string; share?: number }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {value}
        {share !== undefined && (
          <span class="meter">
            <i style={{ width: `${100 * share}%` }} />
          </span>
        )}
      </dd>
    </div>
  );
}

function Load({ node, load: { cpu, speech, recording_bytes, free_bytes } }: { node: ClusterNode; load: NodeLoad }) {
  return (
    <dl class="node-load">
      <Fact name="CPU" value={`${Math.round(100 * cpu)}% of ${counted(node.cores, "core")}`} share={cpu} />
      <Fact name="Cameras" value={node.cameras.length.toLocaleString()} />
      <Fact name="Footage" value={`${byteSize(recording_bytes)} · ${byteSize(free_bytes)} free`} />
      <Fact
        name="Speech"
        value={speech ? `${speech.queue_length} queued · ${durationText(speech.predicted_wait_ms)} wait` : "Off"}
      />
      {speech && <Fact name="Speech weight" value={`${speech.weight} of 100`} />}
    </dl>
  );
}

function NodeEntry({ node, onForget }: { node: ClusterNode; onForget: () => void }) {
  const { owner } = useRights();
  const { name, state, self, address, seen, load } = node;
  const { tone, meaning } = states[state];
  const running = isRunning(node);
  const known = load.version === undefined ? null : load;
  const notes = [
    address,
    known && `version ${known.version}`,
    known && !running && `${byteSize(known.recording_bytes)} of footage`,
    (!running || state === "silent") && `last heard ${momentText(Date.parse(seen))}`,
  ];
  return (
    <Entry
      name={name}
      badge={
        <>
          <Badge tone={tone}>{capitalise(state)}</Badge>
          {self && <Badge>This node</Badge>}
          {running && known && known.overload !== "none" && <Badge tone="warn">Overloaded</Badge>}
          {running && !node.same_file && <Badge tone="warn">Other cameras in its file</Badge>}
        </>
      }
      actions={
        owner &&
        !running && (
          <button type="button" class="button" aria-label={`Forget ${name}`} onClick={onForget}>
            Forget
          </button>
        )
      }
    >
      <p class="hint">{notes.filter(Boolean).join(" · ")}</p>
      {meaning && <p>{meaning}</p>}
      {running && known && <Load node={node} load={known} />}
    </Entry>
  );
}

export function NodesCard({ nodes }: { nodes: ClusterNode[] }) {
  const [forgetting, setForgetting] = useState<ClusterNode | null>(null);
  return (
    <Card title="Nodes" about="These servers share the database and the cameras. Each keeps the footage that it records.">
      <ul>
        {nodes.map((node) => (
          <NodeEntry key={node.id} node={node} onForget={() => setForgetting(node)} />
        ))}
      </ul>
      {forgetting && (
        <ConfirmDialog
          title={`Forget “${forgetting.name}”?`}
          action="Forget"
          onSubmit={() => forgetNode(forgetting.id)}
          onClose={() => setForgetting(null)}
        >
          Do this only if the node is gone for good. All the footage that it recorded leaves History, starred footage
          too. Events are kept.
        </ConfirmDialog>
      )}
    </Card>
  );
}

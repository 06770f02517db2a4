import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { answeringNode, type ClusterNode } from "../../api/nodes.ts";
import type { Camera, Latency, Stats } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { summary } from "../../status/health.ts";
import { ProblemList } from "../../status/problems.tsx";
import { Card, Loading } from "../../ui/card.tsx";
import { Choice, optionsOf } from "../../ui/choice.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { counted, timeSpan } from "../../ui/wording.ts";
import { LedgerCard } from "./ledger.tsx";
import { NodesCard } from "./nodes-card.tsx";
import { Pipeline } from "./pipeline.tsx";
import { PoolsCard } from "./pools-card.tsx";
import { DiskCard } from "./disk-card.tsx";
import { CamerasCard, OverloadCard, SpeechCard } from "./resources.tsx";
import { camerasOf, flowOf, latencyOf, recently, type Sample, slowest } from "./samples.ts";
import { stageInfo } from "./stages.ts";
import { Trend } from "./trend.tsx";
import { durationText } from "./wording.ts";

const loadRefreshMs = 1500;

interface Props {
  cameras: Camera[];
  nodes: ClusterNode[];
  samples: Sample[];
  /** The server is answering. */
  current: boolean;
}

function Verdict({ stats, cameras }: { stats: Stats; cameras: Camera[] }) {
  const { health, version, uptime, models } = stats;
  const { tone, text } = summary(health);
  const online = cameras.filter(({ state }) => state === "online").length;
  const facts = [
    `${online} of ${counted(cameras.length, "camera")} online`,
    ...models.flatMap(({ purpose, state, model }) =>
      state === "ready" ? `${purpose === "speech" ? "transcribing" : "detecting"} with ${model}` : [],
    ),
    `version ${version}, up for ${timeSpan(uptime)}`,
  ];
  return (
    <div class="sheet verdict" data-tone={tone}>
      <h2>
        {health.status === "ok" && <Icon name="done" />}
        {text}
      </h2>
      {health.problems.length > 0 && <ProblemList stats={stats} />}
      <p class="hint">{facts.join(" · ")}</p>
    </div>
  );
}

export function DiagnosticsPage({ cameras, nodes, samples, current }: Props) {
  const [chosenCamera, setCamera] = useState("");
  const [chosenStage, setStage] = useState("motion");
  const load = useFetched(api.load, loadRefreshMs);
  const recent = recently(samples);
  if (!recent) return <Loading what="figures" error={null} />;
  if (!current) {
    return (
      <main>
        <Notice icon="warning" title={summary(null).text}>
          <p>The server does not answer, so nothing can be said of its cameras, recording or alerts.</p>
        </Notice>
      </main>
    );
  }

  const node = answeringNode(nodes);
  const here = recent.now.cameras;
  const camera = here.find(({ id }) => id === chosenCamera)?.id ?? null;
  const stage = flowOf(recent, chosenStage, camera) ? chosenStage : "events";
  const ofSlowest = camera === null && here.length > 1 ? " The slowest camera is shown." : "";
  const age = (key: keyof Latency) => (stats: Stats) =>
    slowest(
      camerasOf(stats, camera).map(({ frame_age_ms }) => frame_age_ms),
      key,
    );
  const spent = (kind: "wait_ms" | "run_ms") => (stats: Stats) => slowest(latencyOf(stats, stage, camera, kind), "p95");
  const cameraChoice = here.length > 1 && (
    <Choice
      label="camera"
      any={node ? "All its cameras" : "All cameras"}
      value={camera ?? ""}
      options={optionsOf(here.map(({ id }) => id))}
      onChange={setCamera}
    />
  );

  return (
    <main class="sheets diagnostics">
      <header>
        <h1>Diagnostics</h1>
        {!node && cameraChoice}
      </header>
      <Verdict stats={recent.now} cameras={cameras} />
      {node && (
        <>
          <NodesCard nodes={nodes} />
          <header class="of-node">
            <div>
              <h2>Figures of node “{node.name}”</h2>
              <p class="hint">
                It answers this page, and runs {counted(here.length, "camera")}. For another node's figures, open the
                viewer at that node's address.
              </p>
            </div>
            {cameraChoice}
          </header>
        </>
      )}
      <Card
        title="Pipeline"
        about="What each stage did in the last ten seconds, and the time that 95% of its items stay under. Choose one for its ledger."
      >
        <Pipeline recent={recent} camera={camera} selected={stage} onSelect={setStage} />
      </Card>
      <div class="pairs">
        <LedgerCard recent={recent} stage={stage} camera={camera} />
        <div class="stack">
          <Card title={`Latency: ${stageInfo(stage).title}`} about={`95% of items take less.${ofSlowest}`}>
            <Trend
              samples={samples}
              series={{ Working: spent("run_ms"), Waiting: spent("wait_ms") }}
              format={durationText}
            />
          </Card>
          {here.length > 0 && (
            <Card title="Frame age" about={`From a frame's arrival until its tracks are known.${ofSlowest}`}>
              <Trend samples={samples} series={{ Median: age("p50"), "95%": age("p95") }} format={durationText} />
            </Card>
          )}
        </div>
        <OverloadCard overload={recent.now.overload} />
        <div class="stack">
          <SpeechCard samples={samples} load={load.error ? null : load.value} />
          <DiskCard storage={recent.now.storage} />
        </div>
      </div>
      {load.value && !load.error && <PoolsCard key={node?.id} load={load.value} />}
      {cameras.length > 0 && <CamerasCard cameras={cameras} stats={recent.now} shared={node !== undefined} />}
    </main>
  );
}

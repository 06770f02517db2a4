import type { Camera, Load, Overload, Stats } from "../../api/types.ts";
import { capitalise } from "../../events/wording.ts";
import { href } from "../../route.ts";
import { speechTotals } from "../../status/totals.ts";
import { Badge, Card } from "../../ui/card.tsx";
import type { Sample } from "./samples.ts";
import { Trend } from "./trend.tsx";
import { durationText, figure } from "./wording.ts";

/** In the server's order. Each step includes those before it. */
const cuts = [
  "Fewer whole-picture searches",
  "Slower previews",
  "Labels come later",
  "No live guesses or low-priority speech",
  "Every still camera idles",
];

export function OverloadCard({ overload: { step, reason } }: { overload: Overload }) {
  return (
    <Card
      title="Overload"
      about={
        step === 0
          ? "Nothing is given up. When the cores cannot keep up, the server takes these steps, and comes back by itself."
          : `Since ${reason}. Recording, live video and events are never given up.`
      }
      action={<Badge tone={step === 0 ? "good" : "warn"}>{`Step ${step} of ${cuts.length}`}</Badge>}
    >
      <ol class="ladder">
        {cuts.map((cut, index) => (
          <li key={cut} data-taken={index < step} aria-current={index === step - 1 ? "step" : undefined}>
            {cut}
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function SpeechCard({ samples, load }: { samples: Sample[]; load: Load | null }) {
  if (!samples.at(-1)?.stats.stages.some(({ name }) => name === "speech")) {
    return <Card title="Speech queue" about="Speech is off. Set speech.enabled in the configuration to turn it on." />;
  }
  const wait = load?.predicted_wait_ms
    ? `would wait about ${durationText(load.predicted_wait_ms)}`
    : "would start at once";
  return (
    <Card
      title="Speech queue"
      about={load ? `${load.busy_threads} of ${load.threads} workers are busy. A new file ${wait}.` : ""}
    >
      <Trend
        samples={samples}
        series={{ Running: (stats) => speechTotals(stats).running, Queued: (stats) => speechTotals(stats).queued }}
        format={figure}
      />
    </Card>
  );
}

export function CamerasCard({ cameras, stats, shared }: { cameras: Camera[]; stats: Stats; shared: boolean }) {
  function row({ id, state, node }: Camera) {
    const figures = stats.cameras.find((each) => each.id === id);
    return (
      <tr key={id}>
        <th scope="row">
          <a href={href({ page: "camera", id })}>{id}</a>{" "}
          {state !== "online" && <Badge tone={state === "offline" ? "bad" : undefined}>{capitalise(state)}</Badge>}
          {state === "online" && figures?.idle && <Badge>Idle</Badge>}
        </th>
        {figures ? (
          <>
            <td>{figure(figures.fps)}</td>
            <td>{state === "online" && durationText(figures.frame_age_ms.p95)}</td>
            <td>{figures.frames_corrupt.toLocaleString()}</td>
            <td>{figures.restarts.toLocaleString()}</td>
          </>
        ) : (
          <td colSpan={4} class="elsewhere">
            {shared && (node === null ? "No node runs it" : `Runs on node “${node}”`)}
          </td>
        )}
      </tr>
    );
  }
  return (
    <Card
      title="Cameras"
      about="Age is the frame age that 95% stay under. Damaged frames and restarts point to the network."
    >
      <table class="figures">
        <thead>
          <tr>
            {["Camera", "FPS", "Age", "Damaged", "Restarts"].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{cameras.map(row)}</tbody>
      </table>
    </Card>
  );
}

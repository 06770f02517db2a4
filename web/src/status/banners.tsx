import { useState } from "preact/hooks";
import type { Model } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { Banner } from "../ui/banner.tsx";
import { Icon } from "../ui/icon.tsx";
import { NodeBanner } from "./node-banner.tsx";
import { OverloadBanner } from "./overload-banner.tsx";
import { RecordingBanners } from "./recording-banners.tsx";

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

const wordings = {
  detector: {
    kind: "detection",
    use: "Detecting",
    meanwhile: "Objects get their labels once it is ready.",
    remedy: "",
  },
  speech: {
    kind: "speech",
    use: "Transcribing",
    meanwhile: "You can start now. The words come once it is ready.",
    remedy: "\nCheck speech.model in the configuration, then restart Watchword.",
  },
};

function ModelBanner({ model: { name, purpose, model, state, note, download } }: { model: Model }) {
  const { kind, use, meanwhile, remedy } = wordings[purpose];
  const [dismissed, setDismissed] = useState("");
  if (download) {
    const { file, bytes, total } = download;
    return (
      <Banner title={`Downloading the ${kind} model`}>
        <progress aria-label="Download" {...(total > 0 ? { value: bytes / total } : {})} />
        <p>
          {file}: {megabytes(bytes)}
          {total > 0 && ` of ${megabytes(total)}`} MB. {meanwhile}
        </p>
      </Banner>
    );
  }
  if (state === "loading") {
    return (
      <Banner title={`Loading the ${kind} model`}>
        <p>{note || meanwhile}</p>
      </Banner>
    );
  }
  if (state === "failed") {
    const missing = name === "auto" ? "No detection model" : `The model “${name}” is missing`;
    return (
      <Banner warning title={purpose === "speech" ? "The speech model did not load" : missing}>
        <p>{(note || "The server's log gives the cause.") + remedy}</p>
      </Banner>
    );
  }
  if (note === "" || note === dismissed) return null;
  return (
    <Banner title={`${use} with ${model}`}>
      <p>{note}</p>
      <button type="button" class="button quiet" aria-label="Dismiss" onClick={() => setDismissed(note)}>
        <Icon name="close" />
      </button>
    </Banner>
  );
}

/** Each page tells only of the models that it uses. */
export function Banners({ server, purpose }: { server: Server; purpose: Model["purpose"] }) {
  const { problem, feedBlocked, stats, cameras, nodes } = server;
  const models = stats?.models.filter((model) => model.purpose === purpose);
  return (
    <div class="banners">
      {problem && problem.status !== 401 && (
        <Banner warning title="No connection to the server">
          <p>{problem.status === 0 ? "Check that Watchword is running." : problem.message} This page keeps trying.</p>
        </Banner>
      )}
      {!problem && feedBlocked && purpose === "detector" && (
        <Banner warning title="No live tracks or events">
          <p>The WebSocket does not connect. If a proxy is in front of Watchword, let it pass WebSockets.</p>
        </Banner>
      )}
      {!problem && <NodeBanner nodes={nodes} />}
      {!problem && stats && <OverloadBanner overload={stats.overload} />}
      {stats && purpose === "detector" && <RecordingBanners stats={stats} cameras={cameras ?? []} />}
      {models?.map((model) => (
        <ModelBanner key={model.name} model={model} />
      ))}
    </div>
  );
}

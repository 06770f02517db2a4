import { useState } from "preact/hooks";
import type { Model } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { Banner } from "../ui/banner.tsx";
import { Icon } from "../ui/icon.tsx";
import { ProblemBanner } from "./problems.tsx";

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

const wordings = {
  detector: {
    kind: "detection",
    use: "Detecting",
    meanwhile: "Objects get their labels once it is ready.",
  },
  speech: {
    kind: "speech",
    use: "Transcribing",
    meanwhile: "You can start now. The words come once it is ready.",
  },
};

/** A model's progress. Its failure is one of the server's problems. */
function ModelBanner({ model: { purpose, model, state, note, download } }: { model: Model }) {
  const { kind, use, meanwhile } = wordings[purpose];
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
  if (state === "failed" || note === "" || note === dismissed) return null;
  return (
    <Banner title={`${use} with ${model}`}>
      <p>{note}</p>
      <button type="button" class="button quiet" aria-label="Dismiss" onClick={() => setDismissed(note)}>
        <Icon name="close" />
      </button>
    </Banner>
  );
}

interface Props {
  server: Server;
  /** Of the model that the page uses. */
  purpose: Model["purpose"];
  /** The page or its status line tells enough of the problems. */
  listed: boolean;
}

export function Banners({ server: { problem, feedBlocked, stats }, purpose, listed }: Props) {
  const isTold = ({ name }: Model) => stats?.health.problems.some(({ subject }) => subject === name);
  const models = stats?.models.filter((model) => model.purpose === purpose && (model.download ?? !isTold(model)));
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
      {stats && !listed && <ProblemBanner stats={stats} />}
      {models?.map((model) => (
        <ModelBanner key={model.name} model={model} />
      ))}
    </div>
  );
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Model } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { Icon } from "../ui/icon.tsx";

function Banner({ title, warning, children }: { title: string; warning?: boolean; children?: ComponentChildren }) {
  return (
    <div class={warning ? "banner warning" : "banner"} role={warning ? "alert" : undefined}>
      {warning && <Icon name="warning" />}
      <strong>{title}</strong>
      {children}
    </div>
  );
}

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

function ModelBanner({ model: { name, model, state, note, download } }: { model: Model }) {
  const [dismissed, setDismissed] = useState("");
  if (download) {
    const { file, bytes, total } = download;
    return (
      <Banner title="Downloading the detection model">
        <progress aria-label="Download" {...(total > 0 ? { value: bytes / total } : {})} />
        <p>
          {file}: {megabytes(bytes)}
          {total > 0 && ` of ${megabytes(total)}`} MB. Objects get their labels once it is ready.
        </p>
      </Banner>
    );
  }
  if (state === "loading") {
    return (
      <Banner title="Loading the detection model">
        <p>{note || "Objects get their labels once it is ready."}</p>
      </Banner>
    );
  }
  if (state === "failed") {
    return (
      <Banner warning title={name === "auto" ? "No detection model" : `The model “${name}” is missing`}>
        <p>{note || "The server's log gives the cause."}</p>
      </Banner>
    );
  }
  if (note === "" || note === dismissed) return null;
  return (
    <Banner title={`Detecting with ${model}`}>
      <p>{note}</p>
      <button type="button" class="button quiet" aria-label="Dismiss" onClick={() => setDismissed(note)}>
        <Icon name="close" />
      </button>
    </Banner>
  );
}

export function Banners({ server: { problem, feedBlocked, stats } }: { server: Server }) {
  return (
    <div class="banners">
      {problem && (
        <Banner warning title="No connection to the server">
          <p>{problem.status === 0 ? "Check that Watchword is running." : problem.message} This page keeps trying.</p>
        </Banner>
      )}
      {!problem && feedBlocked && (
        <Banner warning title="No live tracks or events">
          <p>The WebSocket does not connect. If a proxy is in front of Watchword, let it pass WebSockets.</p>
        </Banner>
      )}
      {stats?.models.map((model) => (
        <ModelBanner key={model.name} model={model} />
      ))}
    </div>
  );
}

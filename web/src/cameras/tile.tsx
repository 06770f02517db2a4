import { useRef, useState } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import type { Layers } from "../overlay/layers.ts";
import { href } from "../route.ts";
import { useVisible } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { Picture } from "../video/picture.tsx";
import type { Mode } from "../video/player.ts";
import { LiveCaptions } from "./live-captions.tsx";
import { RecordButton } from "./record-button.tsx";

type State = Camera["state"] | "unknown";

const stateNames: Record<State, string> = {
  online: "Live",
  connecting: "Connecting",
  offline: "Offline",
  stopped: "Stopped",
  unknown: "Unknown",
};
const codecNames: Record<string, string> = { h264: "H.264", hevc: "H.265" };

function format({ video }: Camera, mode: Mode | null): string {
  if (!video) return "";
  const means = mode === "preview" || mode === "snapshots" ? ` as ${mode}` : "";
  return `${video.width}×${video.height} · ${codecNames[video.codec] ?? video.codec.toUpperCase()}${means}`;
}

function NoPicture({ state, cause, opened }: { state: State; cause: string | null; opened: boolean }) {
  switch (state) {
    case "online":
      return <Notice title="Waiting for a picture" />;
    case "connecting":
      return <Notice title="Connecting to the camera">{cause && <p>{cause}</p>}</Notice>;
    case "offline":
      return (
        <Notice icon="warning" title="Camera offline">
          {cause && <p class="cause">{cause}</p>}
          <p>Retrying. Check the camera or its source.</p>
        </Notice>
      );
    case "stopped":
      return (
        <Notice icon="pause" title="Camera stopped">
          <p>{opened ? "Choose Start" : "Open it and choose Start"} to watch it again.</p>
        </Notice>
      );
    case "unknown":
      return <Notice title="Waiting for the server" />;
  }
}

interface Props {
  server: Server;
  camera: Camera;
  layers: Layers;
  opened: boolean;
}

export function Tile({ server, camera, layers, opened }: Props) {
  const tile = useRef<HTMLElement>(null);
  const screen = useRef<HTMLDivElement>(null);
  const visible = useVisible(tile);
  const [mode, setMode] = useState<Mode | null>(null);
  const state = server.problem ? "unknown" : camera.state;
  // A new source starts a new playlist, and so does a server that restarted between two polls.
  const stream = `${Math.max(server.connection, 1)} ${camera.url}`;

  return (
    <article class="tile" ref={tile} data-camera={camera.id} data-state={state}>
      <div class="screen" ref={screen}>
        {state === "online" && visible && (
          <Picture
            key={stream}
            camera={camera}
            timeline={server.feed.timeline(camera.id)}
            layers={layers}
            mode={mode}
            onMode={setMode}
          />
        )}
        {mode === null && visible && <NoPicture state={state} cause={camera.error} opened={opened} />}
        {camera.transcriber && layers.captions && <LiveCaptions feed={server.feed} camera={camera.id} />}
      </div>
      <div class="caption">
        <h2>{opened ? camera.id : <a href={href({ page: "camera", id: camera.id })}>{camera.id}</a>}</h2>
        <span class="format">{state === "online" && format(camera, mode)}</span>
        {state !== "unknown" && camera.recorder.active && <span class="state recording">Recording</span>}
        <span class="state">{stateNames[state]}</span>
        <RecordButton camera={camera} />
        {document.fullscreenEnabled && state === "online" && (
          <button
            type="button"
            class="button quiet"
            aria-label="Full screen"
            title="Full screen"
            onClick={() => void screen.current?.requestFullscreen()}
          >
            <Icon name="expand" />
          </button>
        )}
      </div>
    </article>
  );
}

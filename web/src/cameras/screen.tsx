import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { isUnplaced } from "../api/nodes.ts";
import { sentence } from "../api/refusal.ts";
import type { Camera } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { letterbox } from "../overlay/geometry.ts";
import type { Layers } from "../overlay/layers.ts";
import { useSize, useVisible } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Picture, type Showing } from "../video/picture.tsx";
import type { Frame } from "../video/player.ts";
import { causeText } from "./certificate.tsx";
import { LiveCaptions } from "./live-captions.tsx";
import type { State } from "./states.ts";

export function stateOf(server: Server, { state, enabled, sound_only }: Camera): State {
  if (server.problem) return "unknown";
  if (state === "online" && sound_only) return "sound";
  return state === "stopped" && enabled ? "off" : state;
}

function listeningText({ transcribe, transcriber }: Camera): string {
  if (transcriber) return transcriber.error ? sentence(transcriber.error) : "Its speech is being transcribed.";
  return transcribe ? "It is not transcribed in this mode." : "It reports nothing until transcription is turned on.";
}

function NoPicture({ state, camera }: { state: State; camera: Camera }) {
  const cause = camera.error && causeText(camera.error);
  if (state !== "unknown" && isUnplaced(camera)) {
    return (
      <Notice title="Waiting for a node to run this camera">
        {cause && <p class="cause">{cause}</p>}
        <p>This usually takes seconds.</p>
      </Notice>
    );
  }
  switch (state) {
    case "online":
      return <Notice title="Waiting for a picture" />;
    case "sound":
      return (
        <Notice icon="microphone" title="Sound only">
          <p>{listeningText(camera)}</p>
        </Notice>
      );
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
          <p>An admin can choose Start on its page to watch it again.</p>
        </Notice>
      );
    case "off":
      return (
        <Notice icon="home" title="Off in this mode">
          <p>It starts again by itself in a mode that leaves it on.</p>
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
  /** The camera's smaller stream will do. */
  small?: boolean;
  elementRef?: RefObject<HTMLDivElement | null>;
  onShowing?: (showing: Showing | null) => void;
  /** Called for each frame as it is shown. */
  onFrame?: (frame: Frame) => void;
  /** Laid exactly over the picture, without its letterbox, whether or not there is video. */
  children?: ComponentChildren;
}

/** A camera's live picture, or why there is none. Its shape is `--aspect` if that is set, and else the picture's. */
export function Screen({ server, camera, layers, small, elementRef, onShowing, onFrame, children }: Props) {
  const ownRef = useRef<HTMLDivElement>(null);
  const element = elementRef ?? ownRef;
  const visible = useVisible(element);
  const space = useSize(element);
  const [showing, setShowing] = useState<Showing | null>(null);
  const state = stateOf(server, camera);
  const size = showing ?? camera.video ?? { width: 16, height: 9 };
  const { left, top, width, height } = letterbox(size, space);
  // A new source starts a new playlist, and so do another node and a server that restarted between two polls.
  const stream = `${Math.max(server.connection, 1)} ${camera.url} ${camera.node ?? ""}`;
  useEffect(() => onShowing?.(showing), [onShowing, showing]);

  return (
    <div class="screen" data-sound-only={state === "sound" || undefined} ref={element} style={{ "--own-aspect": size.width / size.height }}>
      {state === "online" && visible && (
        <Picture
          key={stream}
          camera={camera}
          timeline={server.feed.timeline(camera.id)}
          layers={layers}
          small={small}
          showing={showing}
          onShowing={setShowing}
          onFrame={onFrame}
        />
      )}
      {showing === null && visible && <NoPicture state={state} camera={camera} />}
      {camera.transcriber && layers.captions && <LiveCaptions feed={server.feed} camera={camera.id} />}
      {children && (
        <div class="over-picture" style={{ inset: `${top}px auto auto ${left}px`, width: `${width}px`, height: `${height}px` }}>
          {children}
        </div>
      )}
    </div>
  );
}

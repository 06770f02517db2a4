import { useRef, useState } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { Screen, stateOf } from "../../cameras/screen.tsx";
import { isSuspended, type Mark, pictureMark, recordingMark } from "../../cameras/states.ts";
import type { Layers } from "../../overlay/layers.ts";
import { href } from "../../route.ts";
import { useRights } from "../../session/rights.ts";
import { Badge } from "../../ui/card.tsx";
import { useBrowserValue } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { Icon } from "../../ui/icon.tsx";
import type { Showing } from "../../video/picture.tsx";
import type { Transport } from "../../video/player.ts";
import { useSound } from "../../video/use-sound.ts";
import { RecordButton } from "./record-button.tsx";

const codecNames: Record<string, string> = { h264: "H.264", hevc: "H.265" };
const meansNames: Record<Transport, string> = { mse: "", hls: " over HLS", mjpeg: " as preview", jpeg: " as snapshots" };

function format({ video }: Camera, showing: Showing | null): string {
  if (!video) return "";
  const means = showing ? meansNames[showing.transport] : "";
  return `${video.width}×${video.height} · ${codecNames[video.codec] ?? video.codec.toUpperCase()}${means}`;
}

function StateMark({ mark }: { mark: Mark | null }) {
  return (
    mark && (
      <span class="state" data-tone={mark.tone}>
        {mark.text}
      </span>
    )
  );
}

interface Props {
  server: Server;
  camera: Camera;
  layers: Layers;
  opened: boolean;
  /** There are other tiles beside it. */
  amongOthers: boolean;
  /** Another camera has been dragged onto this one. */
  onDropped: (id: string) => void;
  /** By one place, with the keyboard. */
  onShift: (by: number) => void;
}

const draggedType = "application/x-watchword-camera";
const fullScreenElement = () => document.fullscreenElement;
const shifts: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tile({ server, camera, layers, opened, amongOthers, onDropped, onShift }: Props) {
  const screen = useRef<HTMLDivElement>(null);
  const [showing, setShowing] = useState<Showing | null>(null);
  const { admin } = useRights();
  const state = stateOf(server, camera);
  const sound = useSound(camera.id);
  const fullScreen = useBrowserValue(document, "fullscreenchange", fullScreenElement);

  function drop(event: DragEvent) {
    event.preventDefault();
    onDropped(event.dataTransfer?.getData(draggedType) ?? "");
  }

  function shift(event: KeyboardEvent) {
    const by = event.shiftKey ? shifts[event.key] : undefined;
    if (by) onShift(by);
  }

  return (
    <article
      class="tile"
      data-camera={camera.id}
      data-state={state}
      draggable={amongOthers}
      onDragStart={(event) => event.dataTransfer?.setData(draggedType, camera.id)}
      onDragOver={(event) => event.dataTransfer?.types.includes(draggedType) && event.preventDefault()}
      onDrop={drop}
      onKeyDown={shift}
    >
      <Screen
        server={server}
        camera={camera}
        layers={layers}
        small={amongOthers && !(fullScreen && fullScreen === screen.current)}
        elementRef={screen}
        onShowing={setShowing}
        onFrame={sound.onFrame}
      />
      {isSuspended(camera) && <Badge tone="warn">Zones suspended</Badge>}
      <div class="caption">
        <h2>{opened ? camera.id : <a href={href({ page: "camera", id: camera.id })}>{camera.id}</a>}</h2>
        <span class="format">{state === "online" && format(camera, showing)}</span>
        <StateMark mark={recordingMark(state, camera.recorder)} />
        <StateMark mark={pictureMark(state, showing)} />
        {sound.silent && <StateMark mark={{ text: "No sound comes", tone: "warn" }} />}
        {(state === "online" || sound.on) && camera.recording?.audio !== false && (
          <IconButton icon={sound.on ? "sound" : "muted"} label="Sound" pressed={sound.on} onClick={sound.toggle} />
        )}
        {admin && <RecordButton camera={camera} />}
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

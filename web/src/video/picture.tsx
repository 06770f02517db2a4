import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import { drawOverlay } from "../overlay/draw.ts";
import type { Layers } from "../overlay/layers.ts";
import type { Timeline } from "../overlay/timeline.ts";
import { timeText } from "../time/wording.ts";
import { useSize } from "../ui/hooks.ts";
import { type Frame, play, type Transport } from "./player.ts";
import { canPlay } from "./session.ts";
import "./video.css";

export interface Showing extends Omit<Frame, "time"> {
  /** No new frame has come for about two seconds. */
  stalled: boolean;
}

const modes: Record<Transport, string> = { mse: "video", hls: "video", mjpeg: "preview", jpeg: "snapshots" };

interface Props {
  camera: Camera;
  timeline: Timeline;
  layers: Layers;
  /** The camera's smaller stream will do. */
  small?: boolean;
  /** As last reported through `onShowing`. */
  showing: Showing | null;
  onShowing: (showing: Showing | null) => void;
  onFrame?: (frame: Frame) => void;
}

/** A camera's live picture and its overlay. Streams for as long as it is mounted. */
export function Picture({ camera, timeline, layers, small, showing, onShowing, onFrame }: Props) {
  const video = useRef<HTMLVideoElement>(null);
  const still = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const frame = useRef<Frame>(null);
  const redraw = useRef<() => void>(null);
  const listener = useRef(onFrame);
  listener.current = onFrame;
  const [stalledSince, setStalledSince] = useState<number | null>(null);
  const size = useSize(overlay);
  const stream = small && camera.has_small_stream ? "small" : "main";
  // The small stream's codec is not known until it comes.
  const useVideo = canPlay(stream === "small" && camera.video ? { ...camera.video, codec_string: "" } : camera.video);

  useLayoutEffect(() => {
    redraw.current = () => {
      if (!overlay.current || !frame.current) return;
      drawOverlay(overlay.current, frame.current, camera, timeline.sceneAt(frame.current.time), layers);
    };
    redraw.current();
  }, [camera, timeline, layers, size]);

  useEffect(() => {
    if (!video.current || !still.current) return;
    const stop = new AbortController();
    let last: Frame | undefined;
    let stalled = false;
    const onStall = (since: number | null) => {
      if (stalled === (since !== null)) return;
      stalled = !stalled;
      setStalledSince(since);
      if (last) onShowing({ ...last, stalled });
    };
    const onFrame = (shown: Frame) => {
      frame.current = shown;
      redraw.current?.();
      listener.current?.(shown);
      if (shown.transport !== last?.transport || shown.width !== last.width || shown.height !== last.height) {
        onShowing({ ...shown, stalled });
      }
      last = shown;
    };
    const screen = { video: video.current, still: still.current, onFrame, onStall };
    void play({ camera: camera.id, useVideo, stream }, timeline, screen, stop.signal);
    return () => {
      stop.abort();
      setStalledSince(null);
      onShowing(null);
    };
  }, [camera.id, useVideo, stream, timeline, onShowing]);

  return (
    <>
      <div
        class="picture"
        data-mode={showing && modes[showing.transport]}
        data-transport={showing?.transport}
        aria-hidden="true"
      >
        <video ref={video} muted playsInline disablePictureInPicture tabIndex={-1} />
        <canvas ref={still} class="still" />
        <canvas ref={overlay} class="overlay" />
      </div>
      {stalledSince !== null && <p class="stalled-note">No new picture since {timeText(stalledSince)}</p>}
    </>
  );
}

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import { drawOverlay } from "../overlay/draw.ts";
import type { Layers } from "../overlay/layers.ts";
import type { Timeline } from "../overlay/timeline.ts";
import { useSize } from "../ui/hooks.ts";
import { canPlayHls } from "./hls-session.ts";
import { type Frame, type Mode, play } from "./player.ts";

interface Props {
  camera: Camera;
  timeline: Timeline;
  layers: Layers;
  /** What is on show, as last reported through `onMode`. */
  mode: Mode | null;
  onMode: (mode: Mode | null) => void;
}

/** A camera's live picture and its overlay. Streams for as long as it is mounted. */
export function Picture({ camera, timeline, layers, mode, onMode }: Props) {
  const video = useRef<HTMLVideoElement>(null);
  const still = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);
  const frame = useRef<Frame>(null);
  const redraw = useRef<() => void>(null);
  const size = useSize(overlay);
  const useHls = canPlayHls(camera.video);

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
    const onFrame = (shown: Frame) => {
      frame.current = shown;
      redraw.current?.();
      onMode(shown.mode);
    };
    void play(camera.id, useHls, timeline, { video: video.current, still: still.current, onFrame }, stop.signal);
    return () => {
      stop.abort();
      onMode(null);
    };
  }, [camera.id, useHls, timeline, onMode]);

  return (
    <div class="picture" data-mode={mode} aria-hidden="true">
      <video ref={video} muted playsInline disablePictureInPicture tabIndex={-1} />
      <canvas ref={still} class="still" />
      <canvas ref={overlay} class="overlay" />
    </div>
  );
}

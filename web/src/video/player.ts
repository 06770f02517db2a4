import { cameraPath } from "../api/client.ts";
import type { Size } from "../overlay/geometry.ts";
import type { Timeline } from "../overlay/timeline.ts";
import { sleep } from "../sleep.ts";
import { frameMeter } from "./frame-meter.ts";
import { playMse } from "./mse-session.ts";
import type { Ending } from "./session.ts";
import { type ShowJpeg, showPreview, showSnapshot } from "./stills.ts";

/** From best to worst. */
export type Transport = "mse" | "hls" | "mjpeg" | "jpeg";

export interface Frame extends Size {
  transport: Transport;
  /** On the server's clock. */
  time: number | null;
}

export interface Screen {
  video: HTMLVideoElement;
  still: HTMLCanvasElement;
  onFrame: (frame: Frame) => void;
}

const maxDecodeFailures = 3;
/** A session that showed this many frames proves that the browser can decode the stream. */
const provenFrames = 100;
const maxRetryMs = 8000;
const posterAfterMs = 400;

/** Keeps one camera on a screen by the best means that works, until the signal is aborted. */
export async function play(camera: string, useVideo: boolean, timeline: Timeline, screen: Screen, signal: AbortSignal) {
  const { video, still, onFrame } = screen;
  const path = cameraPath(camera);

  function jpegUrl(name: string): string {
    // In steps, so that viewers of a similar size can share one encoding.
    const width = 320 * Math.ceil((still.clientWidth * devicePixelRatio) / 320);
    return `${path}/${name}?width=${Math.min(Math.max(width, 320), 1920)}`;
  }

  function showAs(transport: Transport, until: AbortSignal): ShowJpeg {
    return async (jpeg) => {
      // A JPEG is made from the latest frame, so the latest tracks belong to it.
      const time = timeline.newestTime;
      const bitmap = await createImageBitmap(jpeg);
      const { width, height } = bitmap;
      if (!until.aborted) {
        if (still.width !== width || still.height !== height) Object.assign(still, { width, height });
        still.getContext("2d")?.drawImage(bitmap, 0, 0);
        frameMeter.shown++;
        onFrame({ transport, time, width, height });
      }
      bitmap.close();
    };
  }

  async function pollSnapshots(until: AbortSignal) {
    while (!until.aborted) await showSnapshot(jpegUrl("snapshot.jpg"), showAs("jpeg", until), until);
  }

  const sessions: Record<"mse" | "hls", (shown: (time: number | null) => void) => Promise<Ending>> = {
    mse: (shown) => playMse(`${path}/video`, video, (mediaTime) => shown(timeline.timeOf(mediaTime)), signal),
    async hls(shown) {
      // The library is larger than the rest of the viewer, and most pages never need it.
      const hls = await import("./hls-session.ts").catch(() => null);
      return hls && !signal.aborted ? hls.playHls(`${path}/hls/index.m3u8`, video, shown, signal) : "interrupted";
    },
  };

  /** One session after a delay, with snapshots if its first frame is slow to come. */
  async function tryVideo(transport: "mse" | "hls", delayMs: number) {
    const posters = new AbortController();
    const untilVideo = AbortSignal.any([signal, posters.signal]);
    void sleep(posterAfterMs, untilVideo).then(() => pollSnapshots(untilVideo));
    if (delayMs > 0) await sleep(delayMs, signal);
    let frames = 0;
    const shown = (time: number | null) => {
      if (frames++ === 0) posters.abort();
      onFrame({ transport, time, width: video.videoWidth, height: video.videoHeight });
    };
    const ending = signal.aborted ? "interrupted" : await sessions[transport](shown);
    posters.abort();
    return { ending, proven: frames >= provenFrames };
  }

  for (const transport of useVideo ? (["mse", "hls"] as const) : []) {
    let delayMs = 0;
    let decodeFailures = 0;
    while (!signal.aborted && decodeFailures < maxDecodeFailures) {
      let { ending, proven } = await tryVideo(transport, delayMs);
      // A proxy may keep WebSockets out. It may also have been a hiccup, so the socket is tried again afterwards.
      if (ending === "unreachable") ({ ending, proven } = await tryVideo("hls", 0));
      if (ending === "unplayable") break;
      decodeFailures = proven ? 0 : decodeFailures + Number(ending === "undecodable");
      delayMs = proven ? 0 : Math.min(2 * delayMs + 500, maxRetryMs);
    }
  }

  while (!signal.aborted) {
    await showPreview(jpegUrl("preview.mjpg"), showAs("mjpeg", signal), signal);
    await showSnapshot(jpegUrl("snapshot.jpg"), showAs("jpeg", signal), signal);
  }
}

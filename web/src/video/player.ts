import { urlOf } from "../api/urls.ts";
import type { Size } from "../overlay/geometry.ts";
import type { Timeline } from "../overlay/timeline.ts";
import { sleep } from "../sleep.ts";
import { frameMeter } from "./frame-meter.ts";
import { playMse, socketOpens } from "./mse-session.ts";
import type { Ending } from "./session.ts";
import { StallWatch } from "./stall-watch.ts";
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
  /** Gets the time of the last new frame when no more come, and null when they come again. */
  onStall: (since: number | null) => void;
}

/** `position` rises with each frame, also from one session to the next. */
type Shown = (time: number | null, position?: number | null) => void;
type Session = (shown: Shown) => Promise<Ending>;

const maxDecodeFailures = 3;
/** A session that showed this many frames proves that the browser can decode the stream. */
const provenFrames = 100;
const maxRetryMs = 8000;
const posterAfterMs = 400;
const socketRetryMs = 30_000;

interface Wanted {
  camera: string;
  useVideo: boolean;
  stream: "main" | "small";
}

/** Keeps one camera on a screen by the best means that works, until the signal is aborted. */
export async function play({ camera, useVideo, stream }: Wanted, timeline: Timeline, screen: Screen, signal: AbortSignal) {
  const { video, still, onFrame, onStall } = screen;
  const path = { id: camera };
  const stalls = new StallWatch();
  let stallTimer: ReturnType<typeof setTimeout> | undefined;
  /** What was last known of the camera, by which to tell a new still from the same one sent again. */
  let seen: { tracksTime: number | null; jpegSize?: number } | undefined;
  signal.addEventListener("abort", () => clearTimeout(stallTimer));

  function advance(transport: Transport, position: number | null) {
    if (signal.aborted || !stalls.take(performance.now(), transport, position)) return;
    clearTimeout(stallTimer);
    stallTimer = setTimeout(onStall, stalls.patience, Date.now());
    onStall(null);
  }

  function jpegUrl(name: "snapshot.jpg" | "preview.mjpg"): string {
    // In steps, so that viewers of a similar size can share one encoding.
    const width = 320 * Math.ceil((still.clientWidth * devicePixelRatio) / 320);
    return urlOf(`/api/v1/cameras/{id}/${name}`, { path, query: { width: Math.min(Math.max(width, 320), 1920) } });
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
        // The server goes on giving out the last frame of a camera that has stalled.
        const isNew = seen?.tracksTime !== time || (seen.jpegSize ?? jpeg.size) !== jpeg.size;
        seen = { tracksTime: time, jpegSize: jpeg.size };
        if (isNew) advance(transport, null);
        onFrame({ transport, time, width, height });
      }
      bitmap.close();
    };
  }

  async function pollSnapshots(until: AbortSignal) {
    while (!until.aborted) await showSnapshot(jpegUrl("snapshot.jpg"), showAs("jpeg", until), until);
  }

  const socketPath = urlOf("/api/v1/cameras/{id}/video", { path, query: stream === "small" ? { stream } : {} });
  const playlist = urlOf("/api/v1/cameras/{id}/hls/index.m3u8", { path });
  const sessions: Record<"mse" | "hls", Session> = {
    mse: (shown) => playMse(socketPath, video, (mediaTime) => shown(timeline.timeOf(mediaTime), mediaTime), signal),
    hls: (shown) => playPlaylist(shown, signal),
  };

  async function playPlaylist(shown: Shown, until: AbortSignal): Promise<Ending> {
    // The library is larger than the rest of the viewer, and most pages never need it.
    const hls = await import("./hls-session.ts").catch(() => null);
    return hls && !until.aborted ? hls.playHls(playlist, video, shown, until) : "interrupted";
  }

  /**
   * A proxy may keep WebSockets out. But a camera that is between two nodes refuses them too, and a browser does not
   * tell why, so the socket is tried again as soon as HLS shows that the camera is there.
   */
  async function playUntilSocketOpens(shown: Shown): Promise<Ending> {
    const over = new AbortController();
    const until = AbortSignal.any([signal, over.signal]);
    async function watchSocket() {
      while (!until.aborted && !(await socketOpens(socketPath))) await sleep(socketRetryMs, until);
      over.abort();
    }
    let watching: Promise<void> | undefined;
    const ending = await playPlaylist((time) => {
      watching ??= watchSocket();
      shown(time);
    }, until);
    over.abort();
    return ending;
  }

  /** One session after a delay, with snapshots if its first frame is slow to come. */
  async function tryVideo(transport: "mse" | "hls", delayMs: number, session = sessions[transport]) {
    const posters = new AbortController();
    const untilVideo = AbortSignal.any([signal, posters.signal]);
    void sleep(posterAfterMs, untilVideo).then(() => pollSnapshots(untilVideo));
    if (delayMs > 0) await sleep(delayMs, signal);
    let frames = 0;
    const shown: Shown = (time, position = time) => {
      if (frames++ === 0) posters.abort();
      seen = { tracksTime: timeline.newestTime };
      advance(transport, position);
      onFrame({ transport, time, width: video.videoWidth, height: video.videoHeight });
    };
    const ending = signal.aborted ? "interrupted" : await session(shown);
    posters.abort();
    return { ending, proven: frames >= provenFrames };
  }

  for (const transport of useVideo ? (["mse", "hls"] as const) : []) {
    let delayMs = 0;
    let decodeFailures = 0;
    while (!signal.aborted && decodeFailures < maxDecodeFailures) {
      let { ending, proven } = await tryVideo(transport, delayMs);
      if (ending === "unreachable") ({ ending, proven } = await tryVideo("hls", 0, playUntilSocketOpens));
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

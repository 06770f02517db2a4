import type { Schemas } from "../api/types.ts";
import { socketUrl } from "../api/urls.ts";
import { LiveBuffer } from "./live-buffer.ts";
import { type Ending, Source, watchVideo } from "./session.ts";

const connectMs = 5000;
const silenceMs = 8000;

/** Whether a socket opens just now. */
export function socketOpens(path: string): Promise<boolean> {
  const socket = new WebSocket(socketUrl(path));
  return new Promise<boolean>((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onclose = () => resolve(false);
    setTimeout(resolve, connectMs, false);
  }).finally(() => socket.close());
}

/**
 * Plays fMP4 from a WebSocket until it fails, stalls, changes format or is aborted. The caller then starts another.
 * `onFrame` gets the server's media time for each frame shown.
 */
export function playMse(
  path: string,
  video: HTMLVideoElement,
  onFrame: (mediaTime: number) => void,
  signal: AbortSignal,
): Promise<Ending> {
  const { promise, resolve: end } = Promise.withResolvers<Ending>();
  const socket = new WebSocket(socketUrl(path));
  socket.binaryType = "arraybuffer";
  let buffer: LiveBuffer | undefined;
  let origin = 0;
  let opened = false;
  let receivedAt = -Infinity;

  const interrupt = () => end("interrupted");
  const lose = () => end(opened ? "interrupted" : "unreachable");
  let watchdog = setTimeout(lose, connectMs);
  function expectFrame() {
    clearTimeout(watchdog);
    const giveUp = () => end(performance.now() - receivedAt < silenceMs / 4 ? "undecodable" : "interrupted");
    watchdog = setTimeout(giveUp, silenceMs);
  }

  socket.onopen = () => {
    opened = true;
    expectFrame();
  };
  socket.onclose = lose;
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data !== "string") {
      receivedAt = performance.now();
      buffer?.push(data);
      return;
    }
    const message = JSON.parse(data) as Schemas["VideoMessage"];
    if (message.kind === "unsupported") end("unplayable");
    else if (message.kind !== "format") return;
    else if (buffer) interrupt();
    else if (!Source?.isTypeSupported(message.mime)) end("unplayable");
    else {
      origin = message.media_time;
      buffer = new LiveBuffer(video, new Source(), message.mime, end);
    }
  };

  const shown = (position: number) => {
    expectFrame();
    onFrame(origin + position);
  };
  const stopWatching = watchVideo(video, shown, end);
  signal.addEventListener("abort", interrupt);

  return promise.finally(() => {
    signal.removeEventListener("abort", interrupt);
    clearTimeout(watchdog);
    stopWatching();
    socket.onopen = socket.onmessage = null;
    socket.close();
    buffer?.close();
  });
}

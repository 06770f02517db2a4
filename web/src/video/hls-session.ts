import Hls, { ErrorDetails, ErrorTypes, Events } from "hls.js/light";
import type { Camera } from "../api/types.ts";
import { FrameClock } from "./frame-clock.ts";
import { frameMeter } from "./frame-meter.ts";

/** "unplayable" will not change on another try; "undecodable" may. */
export type Ending = "unplayable" | "undecodable" | "interrupted";

const firstSegmentMs = 30_000;
const graceMs = 4000;

export function canPlayHls(video: Camera["video"]): boolean {
  if (!video?.hls || !Hls.isSupported() || !("requestVideoFrameCallback" in HTMLVideoElement.prototype)) return false;
  return !video.codec_string || !!Hls.getMediaSource()?.isTypeSupported(`video/mp4; codecs="${video.codec_string}"`);
}

/**
 * Plays a playlist until it fails, stalls or is aborted. A session is never repaired: the caller starts another.
 * `onFrame` gets the server's time for each frame shown.
 */
export function playHls(
  url: string,
  video: HTMLVideoElement,
  onFrame: (time: number | null) => void,
  signal: AbortSignal,
): Promise<Ending> {
  const { promise, resolve: end } = Promise.withResolvers<Ending>();
  const clock = new FrameClock();
  const hls = new Hls({
    enableWorker: false, // fMP4 is passed through, so there is little to do.
    liveSyncDurationCount: 1.5,
    liveMaxLatencyDurationCount: 4,
    maxLiveSyncPlaybackRate: 1.1,
    liveDurationInfinity: true,
    backBufferLength: 10,
  });

  hls.on(Events.FRAG_PARSED, (_, { frag }) => {
    const times = frag.elementaryStreams.video;
    if (times && frag.programDateTime !== null) clock.add(times, frag.programDateTime);
  });
  hls.on(Events.ERROR, (_, { details, type, fatal, response }) => {
    if (response?.code === 409 || details === ErrorDetails.BUFFER_ADD_CODEC_ERROR) end("unplayable");
    else if (fatal) end(type === ErrorTypes.NETWORK_ERROR ? "interrupted" : "undecodable");
  });

  const interrupt = () => end("interrupted");
  let watchdog = setTimeout(interrupt, firstSegmentMs);
  function expectFrame(otherwise: Ending) {
    clearTimeout(watchdog);
    watchdog = setTimeout(end, graceMs + 1000 * (hls.latestLevelDetails?.targetduration ?? 0), otherwise);
  }
  hls.once(Events.FRAG_LOADED, () => expectFrame("undecodable"));

  let presented = 0;
  let dropped = 0;
  let callback = video.requestVideoFrameCallback(function shown(_, frame) {
    callback = video.requestVideoFrameCallback(shown);
    expectFrame("interrupted");
    const droppedNow = video.getVideoPlaybackQuality().droppedVideoFrames;
    // A busy page misses callbacks for frames that were shown all the same.
    frameMeter.shown += presented === 0 ? 1 : Math.max(frame.presentedFrames - presented, 1);
    frameMeter.dropped += Math.max(droppedNow - dropped, 0);
    presented = frame.presentedFrames;
    dropped = droppedNow;
    onFrame(clock.timeAt(frame.mediaTime));
  });

  video.onerror = () => end("undecodable");
  video.oncanplay = () => {
    video.play().catch((error: unknown) => {
      // A phone that saves power refuses to play without a tap.
      if (error instanceof DOMException && error.name === "NotAllowedError") end("unplayable");
    });
  };
  signal.addEventListener("abort", interrupt);
  hls.attachMedia(video);
  hls.loadSource(url);

  return promise.finally(() => {
    signal.removeEventListener("abort", interrupt);
    clearTimeout(watchdog);
    video.cancelVideoFrameCallback(callback);
    video.onerror = video.oncanplay = null;
    hls.destroy();
  });
}

import Hls, { ErrorDetails, ErrorTypes, Events } from "hls.js/light";
import { FrameClock } from "./frame-clock.ts";
import { type Ending, watchVideo } from "./session.ts";

const firstSegmentMs = 30_000;
const graceMs = 4000;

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
    const times = frag.elementaryStreams.video ?? frag.elementaryStreams.audiovideo;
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

  const shown = (position: number) => {
    expectFrame("interrupted");
    onFrame(clock.timeAt(position));
  };
  const stopWatching = watchVideo(video, shown, end);
  signal.addEventListener("abort", interrupt);
  hls.attachMedia(video);
  hls.loadSource(url);

  return promise.finally(() => {
    signal.removeEventListener("abort", interrupt);
    clearTimeout(watchdog);
    stopWatching();
    hls.destroy();
  });
}

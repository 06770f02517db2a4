import type { Camera } from "../api/types.ts";
import { frameMeter } from "./frame-meter.ts";

/** "unplayable" will not change on another try; "undecodable" may. "unreachable" is a socket that never opened. */
export type Ending = "unplayable" | "undecodable" | "interrupted" | "unreachable";

/** An iPhone has only the managed kind. */
const sources = globalThis as { MediaSource?: typeof MediaSource; ManagedMediaSource?: typeof MediaSource };
export const Source = sources.MediaSource ?? sources.ManagedMediaSource;

export function canPlay(video: Camera["video"]): boolean {
  if (!video?.hls || !Source || !("requestVideoFrameCallback" in HTMLVideoElement.prototype)) return false;
  return !video.codec_string || Source.isTypeSupported(`video/mp4; codecs="${video.codec_string}"`);
}

/** Plays whatever the element is given, and tells the position of each frame shown. Returns the function that stops. */
export function watchVideo(video: HTMLVideoElement, onFrame: (position: number) => void, end: (why: Ending) => void) {
  let presented = 0;
  let dropped = 0;
  let callback = video.requestVideoFrameCallback(function shown(_, frame) {
    callback = video.requestVideoFrameCallback(shown);
    const droppedNow = video.getVideoPlaybackQuality().droppedVideoFrames;
    // A busy page misses callbacks for frames that were shown all the same.
    frameMeter.shown += presented === 0 ? 1 : Math.max(frame.presentedFrames - presented, 1);
    frameMeter.dropped += Math.max(droppedNow - dropped, 0);
    presented = frame.presentedFrames;
    dropped = droppedNow;
    onFrame(frame.mediaTime);
  });
  video.onerror = () => end("undecodable");
  video.oncanplay = () => {
    video.play().catch((error: unknown) => {
      // A phone that saves power refuses to play without a tap.
      if (error instanceof DOMException && error.name === "NotAllowedError") end("unplayable");
    });
  };
  return () => {
    video.cancelVideoFrameCallback(callback);
    video.onerror = video.oncanplay = null;
  };
}

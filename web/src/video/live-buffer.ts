import { startsWithKeyframe } from "./fragment.ts";
import { LiveEdge } from "./live-edge.ts";
import type { Ending } from "./session.ts";

const maxWaitingBytes = 64 << 20;
const keptSeconds = 4;
/** A frame's length is the server's guess, so the one before a keyframe may seem to overlap it. */
const cutMargin = 0.5;

/** Feeds one run of fragments to a video element, keeps it at the live edge, and lets go of what has been shown. */
export class LiveBuffer {
  readonly #video: HTMLVideoElement;
  readonly #end: (why: Ending) => void;
  readonly #edge = new LiveEdge();
  readonly #waiting: ArrayBuffer[] = [];
  #buffer: SourceBuffer | undefined;
  /** Just before a keyframe. A cut anywhere else would take the frames up to the next one with it, shown or not. */
  #cut: number | null = null;

  constructor(video: HTMLVideoElement, source: MediaSource, mime: string, end: (why: Ending) => void) {
    this.#video = video;
    this.#end = end;
    source.onsourceopen = () => {
      source.onsourceopen = null;
      this.#guarded(() => {
        source.duration = Infinity;
        this.#buffer = source.addSourceBuffer(mime);
        this.#buffer.onupdateend = () => this.#guarded(() => this.#next());
        this.#next();
      });
    };
    video.onwaiting = () => {
      if (!video.seeking) this.#edge.stalled(video.currentTime);
    };
    // Safari opens a managed source only with this.
    video.disableRemotePlayback = true;
    video.src = URL.createObjectURL(source);
  }

  push(fragment: ArrayBuffer): void {
    this.#waiting.push(fragment);
    if (this.#waiting.reduce((sum, { byteLength }) => sum + byteLength, 0) > maxWaitingBytes) this.#end("interrupted");
    else if (this.#buffer?.updating === false) this.#guarded(() => this.#feed());
  }

  close(): void {
    if (this.#buffer) this.#buffer.onupdateend = null;
    this.#video.onwaiting = null;
    URL.revokeObjectURL(this.#video.src);
    this.#video.removeAttribute("src");
    this.#video.load();
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      console.debug("The live video ended:", error);
      this.#end(error instanceof DOMException && error.name === "QuotaExceededError" ? "interrupted" : "undecodable");
    }
  }

  #newest() {
    const ranges = this.#buffer?.buffered;
    return ranges?.length ? { start: ranges.start(ranges.length - 1), end: ranges.end(ranges.length - 1) } : null;
  }

  #next(): void {
    const video = this.#video;
    const newest = this.#newest();
    // A seek that is overtaken again and again shows nothing.
    if (newest && !video.seeking) {
      const { seek, rate } = this.#edge.steer(video.currentTime, newest);
      if (seek !== null) video.currentTime = seek;
      if (rate !== video.playbackRate) video.playbackRate = rate;
    }
    if (this.#buffer?.updating === false) this.#feed();
  }

  #feed(): void {
    if (this.#cut !== null && this.#video.currentTime > this.#cut + keptSeconds) {
      this.#buffer?.remove(0, this.#cut);
      this.#cut = null;
      return;
    }
    const fragment = this.#waiting.shift();
    if (!fragment) return;
    const cut = (this.#newest()?.end ?? 0) - cutMargin;
    if (this.#cut === null && cut > 0 && startsWithKeyframe(fragment)) this.#cut = cut;
    this.#buffer?.appendBuffer(fragment);
  }
}

const maxSegments = 64;
/** A segment's start and a frame's time are rounded in different ways. */
const roundingSeconds = 0.002;

/** A segment's span on the video element's timeline, as hls.js reports it. */
interface SegmentTimes {
  startDTS: number;
  endDTS: number;
  endPTS: number;
}

/** Turns a position in the video into the server's time for that frame. Remembers the latest segments only. */
export class FrameClock {
  #segments: { start: number; time: number }[] = [];

  add({ startDTS, endDTS, endPTS }: SegmentTimes, programDateTime: number): void {
    // The date belongs to the first frame shown. With reordered frames that is later than the first decode
    // time, which hls.js gives as startPTS too; the delay shows at the segment's end.
    const start = startDTS + (endPTS - endDTS);
    const earlier = this.#segments.filter((segment) => segment.start < start - roundingSeconds);
    this.#segments = [...earlier, { start, time: programDateTime }].slice(-maxSegments);
  }

  /** Milliseconds on the server's clock, or null before the first known segment. */
  timeAt(position: number): number | null {
    const segment = this.#segments.findLast(({ start }) => start <= position + roundingSeconds);
    return segment ? segment.time + (position - segment.start) * 1000 : null;
  }
}

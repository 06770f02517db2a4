/** The newest unbroken stretch of buffered video, in seconds. */
interface Buffered {
  start: number;
  end: number;
}

/** Long enough for a frame's tracks to arrive before it is shown. */
const minCushion = 0.3;
const maxCushion = 2;
const cushionStep = 0.15;
/** The share of played time by which a raised cushion shrinks again. */
const cushionDecay = 0.01;
const slack = 0.08;
/** Further behind than this, a jump is less of a nuisance than hurrying. */
const maxHurry = 0.5;
/** A jump decodes all since the last keyframe. Where that is slow, jumping again at once would never show anything. */
const minJumpSpacing = 3;

/**
 * Keeps playback a small cushion behind the newest frame. The cushion grows when the video runs dry, as it does with a
 * camera that sends in bursts, and shrinks while it does not.
 */
export class LiveEdge {
  #cushion = minCushion;
  #end: number | null = null;
  /** Where the last jump landed. */
  #landed = -Infinity;

  /** What to do once more video has been buffered. */
  steer(position: number, { start, end }: Buffered): { seek: number | null; rate: number } {
    const starting = this.#end === null;
    this.#cushion = Math.max(minCushion, this.#cushion - cushionDecay * Math.max(end - (this.#end ?? end), 0));
    this.#end = end;
    const behind = end - position - this.#cushion;
    const settled = end - this.#landed > minJumpSpacing;
    if (starting || position < start - slack || (behind > maxHurry && settled)) {
      this.#landed = Math.max(start, end - this.#cushion);
      return { seek: this.#landed, rate: 1 };
    }
    return { seek: null, rate: behind > 4 * slack ? 1.3 : behind > slack ? 1.08 : behind < -slack ? 0.94 : 1 };
  }

  stalled(position: number): void {
    // With video in hand it is the browser that is slow, and more of it would not help.
    if (this.#end !== null && this.#end - position < this.#cushion) {
      this.#cushion = Math.min(maxCushion, this.#cushion + cushionStep);
    }
  }
}

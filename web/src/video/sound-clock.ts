/** Sound that is further than this from its picture starts anew, with a click. */
const tolerance = 0.06;
/** The share of an error in a frame's time that is believed at once. */
const smoothing = 0.2;

/** Places sound on an audio context's clock, in step with the frames that are shown. All times are in seconds. */
export class SoundClock {
  /** The context's time less the server's. */
  #offset: number | null = null;
  /** Where the last piece ends. */
  #end = -Infinity;

  /** The frame of this server's time is seen as the context's time `now` is heard. */
  show(time: number, now: number): void {
    const error = now - time - (this.#offset ?? Infinity);
    this.#offset = this.#offset === null || Math.abs(error) > 2 * tolerance ? now - time : this.#offset + smoothing * error;
  }

  /** When sound of this server's time belongs. Infinity before the first frame. */
  due(time: number): number {
    return time + (this.#offset ?? Infinity);
  }

  /** When a piece starts: straight after the last, if that is near enough. Null for one that is left out. */
  place(time: number, length: number, now: number): number | null {
    const due = this.due(time);
    const start = Math.abs(this.#end - due) <= tolerance && this.#end >= now ? this.#end : due;
    if (start < Math.max(now, this.#end)) return null;
    this.#end = start + length;
    return start;
  }
}

const shortestMs = 2000;
const longestMs = 12_000;
const keptGaps = 5;

/** Decides when a live picture has stopped. Times called `now` are the page's own, in milliseconds. */
export class StallWatch {
  #gaps: number[] = [];
  #shownAt: number | null = null;
  readonly #positions = new Map<string, number>();

  /** How long to wait for the next frame. A camera that always sends few of them gets longer. */
  get patience(): number {
    const usual = this.#gaps.length < 3 ? 0 : (this.#gaps.toSorted((a, b) => a - b)[(this.#gaps.length - 1) >> 1] ?? 0);
    return Math.min(Math.max(shortestMs, 1.5 * usual), longestMs);
  }

  /**
   * Takes a frame that was shown, and tells whether it is news. After a stall, a player that starts again replays what
   * the server still holds, so the frame must lie past the last on its `clock`.
   */
  take(now: number, clock: string, position: number | null): boolean {
    const gap = this.#shownAt === null ? null : now - this.#shownAt;
    if (position !== null) {
      const stalled = gap !== null && gap >= this.patience;
      if (stalled && position <= (this.#positions.get(clock) ?? -Infinity)) return false;
      this.#positions.set(clock, position);
    }
    if (gap !== null) this.#gaps = [...this.#gaps, gap].slice(-keptGaps);
    this.#shownAt = now;
    return true;
  }
}

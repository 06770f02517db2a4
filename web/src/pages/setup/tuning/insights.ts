import type { ExplainedTrack, Insight, MotionMask } from "../../../api/setup.ts";

/** Covers the delay of HLS, for when the picture has fallen back to it. */
export const maxInsights = 300;
/** Of each kind, so that a flurry of noise does not push out the tracks that raised events. */
export const maxEnded = 12;
const staleMs = 2000;
const roundingMs = 3;

export interface LoggedTrack extends ExplainedTrack {
  /** When it was last there. */
  seen: number;
  ended: boolean;
}

/** What the analysis has lately made of one camera: by frame for the picture, and by track for the list. */
export class Insights {
  #frames: { time: number; insight: Insight }[] = [];
  #tracks: LoggedTrack[] = [];

  /** Those in view, and then those that have ended; each newest first. */
  get tracks(): LoggedTrack[] {
    return this.#tracks;
  }

  get newest(): Insight | undefined {
    return this.#frames.at(-1)?.insight;
  }

  add(insight: Insight): void {
    const time = Date.parse(insight.time);
    // After the server's clock steps back, the new frames replace those that they overlap.
    this.#frames = [...this.#frames.filter((frame) => frame.time <= time), { time, insight }].slice(-maxInsights);
    this.#log(insight.tracks, time);
  }

  /** The stream has stopped. */
  interrupt(): void {
    this.#frames = [];
    this.#log([], 0);
  }

  /** What to draw on the frame of this time. */
  at(time: number | null): Insight | undefined {
    if (time === null) return this.newest;
    const frame = this.#frames.findLast((each) => each.time <= time + roundingMs);
    return frame && time - frame.time <= staleMs ? frame.insight : undefined;
  }

  #log(present: ExplainedTrack[], time: number): void {
    const ids = new Set(present.map(({ id }) => id));
    const ended = this.#tracks.filter(({ id }) => !ids.has(id)).map((track) => ({ ...track, ended: true }));
    const kept = (confirmed: boolean) => ended.filter((track) => track.confirmed === confirmed).slice(0, maxEnded);
    this.#tracks = [
      ...present.map((track) => ({ ...track, seen: time, ended: false })).sort((a, b) => b.id - a.id),
      ...[...kept(true), ...kept(false)].sort((a, b) => b.seen - a.seen),
    ];
  }
}

/** The stretches of moving pixels, as places in the mask read row by row. */
export function movingSpans({ runs }: MotionMask): [start: number, end: number][] {
  let end = 0;
  return runs.flatMap((length, index): [number, number][] => {
    end += length;
    return index % 2 === 1 ? [[end - length, end]] : [];
  });
}

export function movingShare(mask: MotionMask): number {
  return movingSpans(mask).reduce((sum, [start, end]) => sum + end - start, 0) / (mask.width * mask.height || 1);
}

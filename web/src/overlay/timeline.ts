import type { Box, CameraEvent, Direction, Point, Track } from "../api/types.ts";

/** Covers the delay of HLS for a camera whose keyframes are 20 s apart. */
export const keptMs = 90_000;
export const maxSamples = 2700;
const maxEvents = 256;
/** Across a longer silence, nothing is known about where things are. */
const maxGapMs = 2000;
const holdMs = 500;
const trailMs = 4000;
const glowMs = 1500;
/** Times are rounded to milliseconds in both the playlist and the messages. */
const roundingMs = 3;

interface Sample {
  time: number;
  mediaTime: number;
  tracks: Track[];
}

export interface Glow {
  /** From 1 at the event down to 0. */
  strength: number;
  direction?: Direction;
}

/** What to draw on one frame. */
export interface Scene {
  tracks: (Track & { trail: Point[] })[];
  zones: Map<string, Glow>;
  lines: Map<string, Glow>;
}

const foot = ([left, top, width, height]: Box): Point => [left + width / 2, top + height];

function between(from: Box, to: Box, share: number): Box {
  const mix = (i: 0 | 1 | 2 | 3) => from[i] + (to[i] - from[i]) * share;
  return [mix(0), mix(1), mix(2), mix(3)];
}

/**
 * One camera's recent tracks and events, held until the video reaches them. All times are the server's, in
 * milliseconds. Bounded by age and by count.
 */
export class Timeline {
  readonly #samples: Sample[] = [];
  readonly #events: { time: number; event: CameraEvent }[] = [];

  get newestTime(): number | null {
    return this.#samples.at(-1)?.time ?? null;
  }

  /** The time of the frame with this media time. The two clocks can part, so it goes by the nearest message. */
  timeOf(mediaTime: number): number | null {
    const near =
      this.#samples.findLast((sample) => sample.mediaTime <= mediaTime + roundingMs / 1000) ?? this.#samples[0];
    return near ? near.time + (mediaTime - near.mediaTime) * 1000 : null;
  }

  addTracks(time: number, tracks: Track[], mediaTime = time / 1000): void {
    const samples = this.#samples;
    // After the server's clock steps back, the new messages replace those that they overlap.
    samples.length = samples.findLastIndex((sample) => sample.time < time) + 1;
    samples.push({ time, mediaTime, tracks });
    const firstFresh = samples.findIndex((sample) => sample.time >= time - keptMs);
    samples.splice(0, Math.max(firstFresh, samples.length - maxSamples));
  }

  addEvent(event: CameraEvent): void {
    if (event.zone === undefined && event.line === undefined) return;
    this.#events.push({ time: Date.parse(event.time), event });
    if (this.#events.length > maxEvents) this.#events.shift();
  }

  /** Empty for a frame whose time is unknown. */
  sceneAt(time: number | null): Scene {
    const scene: Scene = { tracks: [], zones: new Map(), lines: new Map() };
    if (time === null) return scene;
    scene.tracks = this.#tracksAt(time);
    for (const { time: start, event } of this.#events) {
      const age = time - start;
      if (age < -roundingMs || age >= glowMs) continue;
      const glow = { strength: 1 - Math.max(age, 0) / glowMs, direction: event.direction };
      if (event.zone !== undefined) scene.zones.set(event.zone, glow);
      if (event.line !== undefined) scene.lines.set(event.line, glow);
    }
    return scene;
  }

  #tracksAt(time: number): Scene["tracks"] {
    const index = this.#samples.findLastIndex((sample) => sample.time <= time + roundingMs);
    const before = this.#samples[index];
    if (!before) return [];
    const next = this.#samples[index + 1];
    const after = next && next.time - before.time <= maxGapMs ? next : undefined;
    if (!after && time - before.time > holdMs) return [];
    const share = after ? Math.max(time - before.time, 0) / (after.time - before.time) : 0;

    const trails = new Map<number, Point[]>(before.tracks.map(({ id }) => [id, []]));
    const trailStart = this.#samples.findLastIndex((sample) => sample.time < time - trailMs) + 1;
    for (const sample of this.#samples.slice(trailStart, index + 1)) {
      for (const { id, box } of sample.tracks) trails.get(id)?.push(foot(box));
    }
    return before.tracks.map((track) => {
      const later = after?.tracks.find(({ id }) => id === track.id);
      const box = later ? between(track.box, later.box, share) : track.box;
      return { ...track, box, trail: [...(trails.get(track.id) ?? []), foot(box)] };
    });
  }
}

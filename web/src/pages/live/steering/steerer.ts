import type { Ptz, Velocity } from "../../../api/ptz.ts";
import { sleep } from "../../../sleep.ts";

/** The server stops a move 1.5 s after its last request. */
const repeatMs = 500;

/**
 * Keeps a camera moving for as long as a control is held. One request runs at a time, so a stop never overtakes the
 * move that it ends. A failure lets go of the control.
 */
export class Steerer {
  readonly #ptz: Pick<Ptz, "move" | "stop">;
  readonly #onOutcome: (error: unknown) => void;
  #wanted: Velocity | null = null;
  #changed = new AbortController();
  #running = false;

  /** `onOutcome` gets each failure, and null for each move that worked. */
  constructor(ptz: Pick<Ptz, "move" | "stop">, onOutcome: (error: unknown) => void) {
    this.#ptz = ptz;
    this.#onOutcome = onOutcome;
  }

  /** Null lets go. */
  hold(velocity: Velocity | null): void {
    this.#wanted = velocity;
    this.#changed.abort();
    if (!this.#running) void this.#run();
  }

  #isHeld(): boolean {
    return this.#wanted !== null;
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#isHeld()) {
      await this.#move().catch((error: unknown) => {
        this.#wanted = null;
        this.#onOutcome(error);
      });
      await this.#ptz.stop().catch(this.#onOutcome);
    }
    this.#running = false;
  }

  async #move(): Promise<void> {
    while (this.#wanted) {
      this.#changed = new AbortController();
      await this.#ptz.move(this.#wanted);
      this.#onOutcome(null);
      await sleep(repeatMs, this.#changed.signal);
    }
  }
}

/** The velocity of several controls that are held together. Null if they cancel out. */
export function combined(held: Velocity[], speed: number): Velocity | null {
  const axes = (["pan", "tilt", "zoom"] as const)
    .map((axis) => [axis, speed * Math.sign(held.reduce((sum, each) => sum + (each[axis] ?? 0), 0))] as const)
    .filter(([, value]) => value !== 0);
  return axes.length > 0 ? Object.fromEntries(axes) : null;
}

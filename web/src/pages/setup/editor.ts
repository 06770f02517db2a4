import { type ApiError, asApiError } from "../../api/client.ts";
import type { Camera } from "../../api/types.ts";
import { conflict, touchesShapes } from "./conflict.ts";
import { applied, inverse, type Patch } from "./merge-patch.ts";

const maxSteps = 200;
/** Edits of one topic that follow each other this closely, as from a held key, are one step. */
const burstMs = 800;

interface Step {
  patch: Patch;
  back: Patch;
  /** The camera as it was shown before the step. */
  before: Camera;
  topic?: string;
  time: number;
}

interface Unsaved {
  patch: Patch;
  /** The camera that the patch was made for. */
  base: Camera;
  step: Step;
  settle: (refusal: ApiError | null) => void;
}

export interface Backend {
  load: () => Promise<Camera>;
  save: (patch: Patch) => Promise<Camera>;
}

/** Sending the same again would not help. */
const isRefusal = ({ status }: ApiError) => status >= 400 && status < 500 && ![401, 408, 429].includes(status);

/**
 * One camera's settings while they are edited. An edit shows at once and is saved in its turn; one request runs at a
 * time, so no reply is older than the one before. An edit that cannot reach the server waits for `sync`.
 * An edit of shapes that others have changed meanwhile is refused.
 */
export class Editor {
  /** With the unsaved edits. */
  camera: Camera;
  saved: Camera;
  /** Why edits are waiting. */
  outage: ApiError | null = null;
  /** Why the server turned the last edit down. */
  refusal: ApiError | null = null;

  readonly #backend: Backend;
  readonly #onChange: () => void;
  #unsaved: Unsaved[] = [];
  #done: Step[] = [];
  #undone: Step[] = [];
  #working: Promise<void> | null = null;
  #outdated = false;

  constructor(camera: Camera, backend: Backend, onChange: () => void) {
    this.camera = this.saved = camera;
    this.#backend = backend;
    this.#onChange = onChange;
  }

  get unsaved(): boolean {
    return this.#unsaved.length > 0;
  }

  get canUndo(): boolean {
    return this.#done.length > 0;
  }

  get canRedo(): boolean {
    return this.#undone.length > 0;
  }

  /** Resolves with the server's objection, if it has one. Patches of one `topic` must set the same keys. */
  change(patch: Patch, topic?: string, time = performance.now()): Promise<ApiError | null> {
    let base = this.camera;
    // Text is committed as its field goes away, which may be because its shape has gone.
    const misfit = conflict(base, base, patch);
    if (misfit) {
      this.refusal = misfit;
      this.#show();
      return Promise.resolve(misfit);
    }
    let step = this.#done.at(-1);
    if (step && topic !== undefined && step.topic === topic && time - step.time < burstMs && !this.canRedo) {
      Object.assign(step, { patch, time });
      // The first may be on its way.
      const replaced = this.#unsaved.length > 1 && this.#unsaved.at(-1)?.step === step ? this.#unsaved.pop() : null;
      replaced?.settle(null);
      base = replaced?.base ?? base;
    } else {
      step = { patch, back: inverse(base, patch), before: base, topic, time };
      this.#done = [...this.#done, step].slice(-maxSteps);
    }
    this.#undone = [];
    return this.#send({ patch, base, step });
  }

  undo(): void {
    const step = this.#done.pop();
    if (!step) return;
    this.#undone.push(step);
    void this.#send({ patch: step.back, base: applied(step.before, step.patch) as Camera, step });
  }

  redo(): void {
    const step = this.#undone.pop();
    if (!step) return;
    this.#done.push(step);
    void this.#send({ patch: step.patch, base: step.before, step });
  }

  /** Gives up the edits that wait. */
  discard(): void {
    for (const { settle } of this.#unsaved) settle(null);
    this.#unsaved = [];
    this.#done = [];
    this.#undone = [];
    this.outage = null;
    this.#show();
  }

  /** Saves what waits, or else fetches what others have changed. */
  sync(): Promise<void> {
    this.#outdated = true;
    return this.#work();
  }

  /** Waits for the edits that are unsaved now, and gives what stopped them, if anything did. */
  async failureAhead(): Promise<ApiError | null> {
    if (!this.unsaved) return null;
    await this.#working;
    return this.outage ?? this.refusal;
  }

  #send(edit: Omit<Unsaved, "settle">): Promise<ApiError | null> {
    return new Promise((settle) => {
      this.#unsaved.push({ ...edit, settle });
      this.refusal = null;
      this.#show();
      void this.#work();
    });
  }

  #work(): Promise<void> {
    return (this.#working ??= this.#drain());
  }

  /** Called only when there is something to do. */
  async #drain(): Promise<void> {
    while (this.unsaved || this.#outdated) {
      this.#outdated = false;
      const [next] = this.#unsaved;
      if (next) await this.#save(next);
      else this.saved = await this.#backend.load().catch(() => this.saved);
      this.#show();
      if (this.outage) break;
    }
    this.#working = null;
  }

  async #save(edit: Unsaved): Promise<void> {
    let refusal: ApiError | null = null;
    try {
      if (touchesShapes(edit.patch)) {
        this.saved = await this.#backend.load();
        const misfit = conflict(edit.base, this.saved, edit.patch);
        if (misfit) throw misfit;
        if (!this.#unsaved.includes(edit)) return; // It was discarded meanwhile.
      }
      this.saved = await this.#backend.save(edit.patch);
    } catch (failure) {
      const error = asApiError(failure);
      if (!isRefusal(error)) {
        this.outage = this.unsaved ? error : null;
        return;
      }
      this.refusal = refusal = error;
      this.#done = this.#done.filter((step) => step !== edit.step);
      this.#undone = this.#undone.filter((step) => step !== edit.step);
    }
    this.outage = null;
    this.#unsaved = this.#unsaved.filter((each) => each !== edit);
    edit.settle(refusal);
  }

  #show(): void {
    this.camera = this.#unsaved.reduce(
      (camera, { patch }) => (conflict(camera, camera, patch) ? camera : (applied(camera, patch) as Camera)),
      this.saved,
    );
    this.#onChange();
  }
}

import { asApiError } from "../../api/client.ts";
import { checkClip, clipUrl, fetchCoverage, fetchFirstFootage, fetchLastFootage } from "../../api/history.ts";
import { sleep } from "../../sleep.ts";
import { clamp, contains, hour, type Period, second } from "../../time/period.ts";
import { canSeekIn, clipFor, type Found, nearEnd, openingMoment, reachOf } from "./footage.ts";
import { acrossGap, afterHandover, mostCompanions } from "./in-step.ts";

const leadMs = 30 * second;
const pollMs = 3 * second;
const quickPollMs = second / 2;
/** The footage of a moment this near to now may still be on its way to the disk. */
const writingMs = 15 * second;
/** No answer, or one that says to come back. */
const passingStatuses = [0, 429, 502, 503, 504];
/** A second failure this near to the first is the footage's fault. */
const sameSpotMs = 5 * second;
/** About as often as a video tells its time. */
const tickMs = 200;

const noAnswer = "It does not answer. The footage comes back by itself when it does.";

const isRecent = (time: number) => Math.abs(Date.now() - time) < writingMs;

type Phase =
  | { name: "loading" | "ready" | "unplayable" }
  /** The moment has only just passed, and its footage is awaited. */
  | { name: "pending" }
  /** The moment has no footage. `earlier` is looked for only if none follows. */
  | { name: "gap"; next: number | null; earlier: number | null }
  /** The moment's footage is on a node that does not answer. */
  | { name: "away"; node: string; next: number | null }
  /** Only companions have footage of the moment, so the clock runs without a video. */
  | { name: "beside"; node?: string }
  /** All footage has been played, and more is awaited. */
  | { name: "end" }
  /** The server does not answer, or is busy. It is asked again and again. */
  | { name: "retrying"; message: string }
  | { name: "failed"; message: string };

export interface PlaybackState {
  camera: string;
  /** The cameras that follow its clock. */
  companions: string[];
  time: number;
  /** The moment last chosen or paused at. */
  anchor: number;
  /** What the user wants, even while there is nothing to play. */
  playing: boolean;
  phase: Phase;
  /** What the video holds. */
  clip: Period | null;
  /** The gap that was jumped to reach this clip. */
  skipped: Period | null;
}

const loading: Phase = { name: "loading" };

/** Plays a camera's footage by the wall clock, one clip after another. */
export class Playback {
  readonly video = Object.assign(document.createElement("video"), { playsInline: true, preload: "auto" });
  /** Holds the last picture while the next clip loads. It belongs behind the video. */
  readonly backdrop = document.createElement("canvas");
  readonly #onChange: (state: PlaybackState) => void;
  #state: PlaybackState;
  #task = new AbortController();
  /** Where the video last failed for no reason that the server could give. */
  #failedAt: number | null = null;

  constructor(camera: string, time: number, onChange: (state: PlaybackState) => void) {
    this.#state = { camera, companions: [], time, anchor: time, playing: false, phase: loading, clip: null, skipped: null };
    this.#onChange = onChange;
    const { video } = this;
    // Where a browser knows only the sound's codec, it plays that and reports no error.
    video.onloadedmetadata = () => {
      if (video.videoWidth === 0) this.#explainFailure(true);
    };
    video.onerror = () => this.#explainFailure(video.error?.code !== MediaError.MEDIA_ERR_NETWORK);
    video.oncanplay = video.onseeked = () => this.#onPlayable();
    video.onwaiting = () => {
      if (this.#state.phase.name === "ready") this.#set({ phase: loading });
    };
    video.ontimeupdate = () => {
      const { phase, clip } = this.#state;
      if (phase.name !== "ready" || !clip) return;
      this.#set({ time: Math.min(clip.end - 1, Math.round(clip.start + video.currentTime * second)) });
    };
    // Media keys and headsets act on the element.
    video.onplay = video.onpause = () => {
      if (this.#state.phase.name === "ready" && !video.ended) this.setPlaying(!video.paused);
    };
    video.onended = () => this.#carryOn();
  }

  get state(): PlaybackState {
    return this.#state;
  }

  go(camera: string, time: number, playing = this.#state.playing): void {
    const { clip } = this.#state;
    const loaded = clip && camera === this.#state.camera && canSeekIn(clip, time);
    this.#moveTo(camera, time, playing);
    if (loaded) this.video.currentTime = (time - clip.start) / second;
    else this.#reopen();
  }

  goToDay(camera: string, day: Period): void {
    const time = contains(day, Date.now()) ? Date.now() : day.start;
    this.#moveTo(camera, time, false);
    this.#start(async (signal) => {
      const { spans, outOfReach } = await fetchCoverage(camera, day);
      signal.throwIfAborted();
      this.go(camera, openingMoment(spans.length > 0 ? spans : outOfReach, day, time));
    });
  }

  /** For a camera that records no more. */
  goToNewest(camera: string): void {
    const now = Date.now();
    this.#moveTo(camera, now, false);
    this.#start(async (signal) => {
      const last = await fetchLastFootage(camera, now);
      signal.throwIfAborted();
      this.go(camera, last ? nearEnd(last) : now);
    });
  }

  /** Lets go of what is on show and looks for the moment again, as when footage has been deleted. */
  reload(): void {
    this.#clear();
    this.#reopen();
  }

  /** The server is back. A browser may take long to ask again for a clip that broke off, or never do so. */
  resume(): void {
    const { phase, clip } = this.#state;
    if (phase.name === "failed" || (phase.name === "loading" && clip)) this.#reopen();
  }

  setPlaying(playing: boolean): void {
    const { phase, camera, time, anchor } = this.#state;
    if (playing === this.#state.playing) return;
    this.#set({ playing, anchor: playing ? anchor : time });
    if (phase.name === "ready") this.#obey();
    else if (playing && "next" in phase && phase.next !== null) this.go(camera, phase.next);
  }

  setCompanions(cameras: string[], leader = this.#state.camera): void {
    const { clip } = this.#state;
    this.#set({ companions: [...new Set(cameras)].filter((id) => id !== leader).slice(0, mostCompanions) });
    // What happens in a gap depends on them.
    if (!clip) this.#reopen();
  }

  /** Stops all requests. */
  stop(): void {
    this.#task.abort();
    this.#state = { ...this.#state, clip: null };
    const { video, backdrop } = this;
    if (video.readyState >= video.HAVE_CURRENT_DATA && video.videoWidth > 0) {
      Object.assign(backdrop, { width: video.videoWidth, height: video.videoHeight });
      backdrop.getContext("2d")?.drawImage(video, 0, 0);
    }
    video.removeAttribute("src");
    video.load();
  }

  #set(change: Partial<PlaybackState>): void {
    this.#state = { ...this.#state, ...change };
    this.#onChange(this.#state);
  }

  #clear(): void {
    this.stop();
    Object.assign(this.backdrop, { width: 0, height: 0 });
  }

  #moveTo(camera: string, time: number, playing: boolean): void {
    if (camera !== this.#state.camera) this.#clear();
    this.#failedAt = null;
    const companions = afterHandover(this.#state.companions, this.#state.camera, camera);
    this.#set({ camera, companions, time, anchor: time, playing, phase: loading, skipped: null });
  }

  #reopen(): void {
    this.#start((signal) => this.#open(this.#state.time, signal));
  }

  /** Lets go of the clip, and runs a task in place of any earlier one. It is run again after a failure that may pass. */
  #start(task: (signal: AbortSignal) => Promise<void>): void {
    this.stop();
    this.#set({ phase: loading });
    const { signal } = (this.#task = new AbortController());
    const attempt = (): Promise<void> =>
      task(signal).catch(async (error: unknown) => {
        if (signal.aborted) return;
        const { status, message } = asApiError(error);
        const passing = passingStatuses.includes(status);
        this.#set({ phase: { name: passing ? "retrying" : "failed", message: status === 0 ? noAnswer : message } });
        if (passing) await sleep(status === 0 ? second : pollMs, signal).then(() => void (signal.aborted || attempt()));
        else this.#set({ playing: false });
      });
    void attempt();
  }

  async #find(time: number, lead: number, signal: AbortSignal, camera = this.#state.camera): Promise<Found> {
    const reach = reachOf(time, lead);
    const found = clipFor(await fetchCoverage(camera, reach), time);
    if ("next" in found) {
      const inReach = found.node === undefined;
      found.next ??= await (inReach ? fetchFirstFootage(camera, reach.end) : this.#nextInReach(camera, reach));
    }
    signal.throwIfAborted();
    return found;
  }

  async #nextInReach(camera: string, { end }: Period): Promise<number | null> {
    const { phase } = this.#state;
    // A day is too much to ask for at every poll.
    if (phase.name === "away") return phase.next;
    return (await fetchCoverage(camera, { start: end, end: end + 24 * hour })).spans[0]?.start ?? null;
  }

  async #open(time: number, signal: AbortSignal): Promise<void> {
    if (this.#state.companions.length > 0) return this.#openTogether(time, false, signal);
    let last: Period | null | undefined;
    for (;;) {
      const found = await this.#find(time, leadMs, signal);
      if ("clip" in found) {
        this.#load(found.clip, time);
        return;
      }
      const { next, node } = found;
      const pending = next === null && node === undefined && this.#state.playing && isRecent(time);
      if (node !== undefined) this.#set({ phase: { name: "away", node, next } });
      else if (pending) this.#set({ phase: { name: "pending" } });
      else {
        if (next === null && last === undefined) last = await fetchLastFootage(this.#state.camera, time);
        signal.throwIfAborted();
        this.#set({ phase: { name: "gap", next, earlier: last ? nearEnd(last) : null } });
      }
      if (next !== null) this.#set({ playing: false });
      if (next !== null && node === undefined) return;
      // The node may come back, or the moment be so new that its footage is not listed yet.
      await sleep(pending ? quickPollMs : pollMs, signal);
      signal.throwIfAborted();
    }
  }

  /** Skips only what no camera has footage of. `played` says that the moment was reached, and not chosen. */
  async #openTogether(from: number, played: boolean, signal: AbortSignal): Promise<void> {
    for (let time = from; ; ) {
      const own = await this.#find(time, played ? 0 : leadMs, signal);
      if ("clip" in own && own.clip.start <= time) {
        this.#load(own.clip, time);
        return;
      }
      // A companion shows its own failure, which must not stop the others.
      const find = (camera: string) => this.#find(time, 0, signal, camera).catch(() => ({ next: null }));
      const step = acrossGap(own, await Promise.all(this.#state.companions.map(find)), time);
      signal.throwIfAborted();
      const node = "node" in own ? own.node : undefined;
      if ("until" in step) {
        this.#set({ time, phase: { name: "beside", node } });
        await this.#runClock(step.until, signal);
        [time, played] = [step.until, true];
      } else if (step.next !== null && node === undefined && (played || "clip" in own)) {
        const skipped = played && step.next - time >= second ? { start: time, end: step.next } : null;
        this.#set({ time: (time = step.next), skipped });
      } else {
        const { next } = step;
        if (node !== undefined) this.#set({ phase: { name: "away", node, next } });
        else this.#set({ phase: played ? { name: "end" } : { name: "gap", next, earlier: null } });
        if (next !== null) this.#set({ playing: false });
        if (next !== null && node === undefined) return;
        await sleep(isRecent(time) ? second : pollMs, signal);
        signal.throwIfAborted();
      }
    }
  }

  /** Moves the time on as a video would. */
  async #runClock(until: number, signal: AbortSignal): Promise<void> {
    for (let before = performance.now(); ; ) {
      await sleep(tickMs, signal);
      signal.throwIfAborted();
      const now = performance.now();
      const time = Math.round(this.#state.time + (now - before) * this.video.playbackRate);
      before = now;
      if (!this.#state.playing) continue;
      this.#set({ time: Math.min(time, until - 1) });
      if (time >= until) return;
    }
  }

  #carryOn(): void {
    const reached = this.#state.clip?.end;
    if (reached === undefined) return;
    this.#start(async (signal) => {
      // After a failure this is run again, when the clock may have moved on.
      if (this.#state.companions.length > 0) return this.#openTogether(Math.max(reached, this.#state.time), true, signal);
      for (let time = reached; ; ) {
        const found = await this.#find(time, 0, signal);
        if ("clip" in found) {
          const { start } = found.clip;
          this.#set({ skipped: start - reached >= second ? { start: reached, end: start } : null });
          this.#load(found.clip, start);
          return;
        }
        if (found.node !== undefined) {
          this.#set({ time });
          return this.#open(time, signal);
        }
        if (found.next === null) {
          this.#set({ phase: { name: "end" } });
          await sleep(isRecent(time) ? second : pollMs, signal);
          signal.throwIfAborted();
        } else time = found.next;
      }
    });
  }

  #load(clip: Period, wanted: number): void {
    const time = clamp(wanted, clip.start, clip.end);
    this.#set({ clip, time, phase: loading });
    this.video.src = clipUrl(this.#state.camera, clip, "mp4");
    this.video.currentTime = (time - clip.start) / second;
  }

  #onPlayable(): void {
    const { clip, phase } = this.#state;
    if (!clip || phase.name !== "loading" || this.video.seeking) return;
    this.#set({ phase: { name: "ready" } });
    // To play a video that has ended would start it again.
    if (this.video.ended) this.#carryOn();
    else this.#obey();
  }

  #obey(): void {
    const { video } = this;
    if (!this.#state.playing) {
      video.pause();
      return;
    }
    // Other rejections come of a pause or a new clip, or have an event of their own.
    video.play().catch((error: unknown) => {
      if (!(error instanceof DOMException) || error.name !== "NotAllowedError") return;
      // Until the page has been touched, as after following a link, only silent video may start.
      if (video.muted) this.#set({ playing: false });
      else {
        video.muted = true;
        this.#obey();
      }
    });
  }

  /** A video reports a refusal by the server as it does an unknown codec, so the server is asked. */
  #explainFailure(maybeCodec: boolean): void {
    const { camera, clip, time } = this.#state;
    if (!clip) return;
    const begun = this.video.videoWidth > 0;
    let asked = 0;
    this.#start(async (signal) => {
      const serverWasAway = asked++ > 0;
      const { spans } = await fetchCoverage(camera, clip);
      signal.throwIfAborted();
      // Some has been pruned or lost, or has gone out of reach.
      if (!spans.some(({ start, end }) => start <= clip.start && clip.end <= end)) return this.#open(time, signal);
      await checkClip(camera, clip);
      signal.throwIfAborted();
      if (serverWasAway) return this.#open(time, signal);
      // An outage may have been over before the server was asked.
      if (this.#failedAt === null || Math.abs(time - this.#failedAt) > sameSpotMs) {
        this.#failedAt = time;
        return this.#open(time, signal);
      }
      const message = maybeCodec ? "The footage here is damaged. Choose a later moment." : "The connection was lost.";
      this.#set({ playing: false, phase: maybeCodec && !begun ? { name: "unplayable" } : { name: "failed", message } });
    });
  }
}

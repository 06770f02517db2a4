import { socketUrl, urlOf } from "../api/urls.ts";
import { sleep } from "../sleep.ts";
import { SoundClock } from "./sound-clock.ts";

const rate = 16_000;
const timeBytes = 8;
/** In seconds. Sound is handed over no earlier than this, so it follows a picture that stalls or jumps. */
const lookAhead = 0.2;
/** HLS shows its picture this many seconds late at most. */
const longestWait = 30;
const tickMs = 30;
const quietMs = 4000;

interface Piece {
  time: number;
  samples: Float32Array<ArrayBuffer>;
}

/** Plays a camera's sound in step with the frames that it is told of. Make it on a click, as browsers require. */
export class LiveSound {
  readonly #context = new AudioContext({ sampleRate: rate });
  readonly #clock = new SoundClock();
  readonly #stop = new AbortController();
  readonly #waiting: Piece[] = [];
  #heardAt = performance.now();

  /** `onSilent` is told whether the camera has sent nothing for some seconds. */
  constructor(camera: string, onSilent: (silent: boolean) => void) {
    void this.#listen(socketUrl(urlOf("/api/v1/cameras/{id}/sound", { path: { id: camera } })));
    const timer = setInterval(() => {
      this.#play();
      onSilent(performance.now() - this.#heardAt > quietMs);
    }, tickMs);
    this.#stop.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** `time` is the server's, in milliseconds. */
  show(time: number | null): void {
    // Safari does not tell its latency.
    if (time !== null) this.#clock.show(time / 1000, this.#context.currentTime - (this.#context.outputLatency || 0));
  }

  close(): void {
    this.#stop.abort();
    void this.#context.close();
  }

  async #listen(url: string): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      const socket = new WebSocket(url);
      const close = () => socket.close();
      socket.binaryType = "arraybuffer";
      socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
        const time = new DataView(data).getFloat64(0, true) / 1000;
        this.#heardAt = performance.now();
        this.#waiting.push({ time, samples: new Float32Array(data, timeBytes) });
        while (Math.abs(time - (this.#waiting[0]?.time ?? time)) > longestWait) this.#waiting.shift();
      };
      signal.addEventListener("abort", close);
      await new Promise((closed) => (socket.onclose = closed));
      signal.removeEventListener("abort", close);
      await sleep(1000, signal);
    }
  }

  #play(): void {
    const context = this.#context;
    const horizon = context.currentTime + lookAhead;
    for (let piece = this.#waiting[0]; piece && this.#clock.due(piece.time) <= horizon; piece = this.#waiting[0]) {
      this.#waiting.shift();
      const { length } = piece.samples;
      const start = this.#clock.place(piece.time, length / rate, context.currentTime);
      if (start === null) continue;
      const buffer = new AudioBuffer({ length, sampleRate: rate });
      buffer.copyToChannel(piece.samples, 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(Math.round(start * rate) / rate);
    }
  }
}

import type { Schemas } from "../../api/types.ts";
import { socketUrl, urlOf } from "../../api/urls.ts";
import { type Microphone, openMicrophone } from "./microphone.ts";
import { type Options, terms } from "./options.ts";
import { encodePcm, loudness } from "./pcm.ts";
import {
  blockedSocket,
  fallenBehind,
  insecureOrigin,
  lostConnection,
  microphoneProblem,
  type Problem,
  serverProblem,
  tooManyTerms,
} from "./problems.ts";
import { withWords } from "./segments.ts";
import type { Report } from "./transcript.ts";

/** Sound that was made before the click is still on its way through the device and the browser. */
const tailMs = 300;
const maxUnsentSeconds = 120;
/** The server takes 32 KiB for a request's head. */
const longestUrl = 30_000;

/** Transcribes the microphone until it is stopped, or until the signal is aborted, which must follow its end. */
export class LiveJob {
  /** The loudness just now, from 0 to 1. */
  level = 0;

  readonly #report: Report;
  readonly #signal: AbortSignal;
  readonly #release = new AbortController();
  #socket: WebSocket | undefined;
  #state: "opening" | "listening" | "finishing" = "opening";

  constructor(report: Report, signal: AbortSignal) {
    this.#report = report;
    this.#signal = signal;
  }

  async start(options: Options): Promise<void> {
    if (!isSecureContext) {
      this.#fail(insecureOrigin);
      return;
    }
    try {
      const microphone = await openMicrophone(AbortSignal.any([this.#signal, this.#release.signal]));
      if (!this.#signal.aborted) this.#connect(microphone, options);
    } catch (error) {
      this.#fail(microphoneProblem(error));
    }
  }

  /** Lets go of the microphone. The last words follow. */
  stop(): void {
    if (this.#state === "opening") this.#report({ phase: "cancelled" });
    if (this.#state !== "listening") return;
    this.#state = "finishing";
    this.#report({ phase: "finishing" });
    setTimeout(() => {
      this.#release.abort();
      if (!this.#signal.aborted) this.#socket?.send(JSON.stringify({ kind: "end" }));
    }, tailMs);
  }

  #connect(microphone: Microphone, options: Options): void {
    const url = urlOf("/api/v1/transcribe", {
      query: {
        language: options.language.toWellFormed(),
        prompt: options.prompt.trim().toWellFormed(),
        keywords: terms(options).join("\n").toWellFormed(),
        speakers: options.speakers,
        words: true,
        translate: options.translate,
        sample_rate: microphone.sampleRate,
        channels: 1,
        encoding: "s16",
        partials: true,
      },
    });
    if (url.length > longestUrl) {
      this.#fail(tooManyTerms);
      return;
    }
    const socket = new WebSocket(socketUrl(url));
    this.#socket = socket;
    this.#signal.addEventListener("abort", () => socket.close());
    socket.onclose = () => this.#fail(this.#state === "opening" ? blockedSocket : lostConnection);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as Schemas["SpeechMessage"];
      switch (message.kind) {
        case "ready":
          this.#listen(microphone, socket);
          break;
        case "partial":
          this.#report({ partial: message.text.trim() === "" ? null : message });
          break;
        case "final":
          this.#report({ partial: null, segments: withWords(message.segments ?? [], message.words), language: message.language });
          break;
        case "done":
          this.#report({ phase: "done", length: message.duration, warnings: message.warnings, uncovered: message.uncovered });
          break;
        case "error":
          this.#fail(serverProblem(message.error));
      }
    };
  }

  #listen({ sampleRate, listen }: Microphone, socket: WebSocket): void {
    this.#state = "listening";
    this.#report({ phase: "listening" });
    listen(
      (samples) => {
        this.level = loudness(samples);
        if (socket.bufferedAmount > 2 * sampleRate * maxUnsentSeconds) this.#fail(fallenBehind);
        else if (socket.readyState === WebSocket.OPEN) socket.send(encodePcm(samples));
      },
      () => {
        this.#report({ warnings: ["The microphone was disconnected."] });
        this.stop();
      },
    );
  }

  #fail(problem: Problem): void {
    this.#report({ phase: "failed", problem });
  }
}

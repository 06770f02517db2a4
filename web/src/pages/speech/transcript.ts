import type { Segment } from "../../api/types.ts";
import type { Problem } from "./problems.ts";

type FilePhase = "uploading" | "transcribing";
type MicrophonePhase = "opening" | "listening" | "finishing";

/** One file or one spell at the microphone, as far as it has come. */
export interface Transcript {
  /** When it began, which also tells it from the others. */
  id: number;
  /** Null for the microphone. */
  file: File | null;
  translated: boolean;
  phase: FilePhase | MicrophonePhase | "done" | "cancelled" | "failed";
  /** The fraction of the file that is sent. */
  sent: number;
  /** Seconds of sound that are transcribed, and that there are. */
  reached: number;
  length: number | null;
  segments: Segment[];
  /** The server's guess at what is being said. */
  partial: Segment | null;
  language: string;
  warnings: string[];
  problem: Problem | null;
}

/** What a running job tells. `segments` and `warnings` add to those that there are. */
export type Change = Partial<Omit<Transcript, "id" | "file" | "translated">>;
export type Report = (change: Change) => void;

export const historyLimit = 10;

export const isRunning = ({ phase }: Transcript) => phase !== "done" && phase !== "cancelled" && phase !== "failed";

export function newTranscript(id: number, file: File | null, translated: boolean): Transcript {
  return {
    id,
    file,
    translated,
    phase: file ? "uploading" : "opening",
    sent: 0,
    reached: 0,
    length: null,
    segments: [],
    partial: null,
    language: "",
    warnings: [],
    problem: null,
  };
}

/** Newest first. Those that came to nothing are not kept. */
export function withNewest(history: Transcript[], newest: Transcript): Transcript[] {
  return [newest, ...history.filter(({ segments }) => segments.length > 0)].slice(0, historyLimit);
}

export function applyChange(old: Transcript, { segments = [], warnings = [], ...change }: Change): Transcript {
  if (!isRunning(old)) return old;
  const next = { ...old, ...change, warnings: [...old.warnings, ...warnings] };
  // The server adds tokens and scores, which would only take up memory.
  const added = segments.map(({ start, end, text }) => ({ start, end, text }));
  if (added.length > 0) next.segments = [...old.segments, ...added];
  if (isRunning(next) || !next.partial) return next;
  if (next.phase === "done") return { ...next, partial: null };
  // The sound is gone, so a guess is all there will be of it.
  return {
    ...next,
    segments: [...next.segments, { ...next.partial, text: ` ${next.partial.text.trim()}` }],
    partial: null,
    warnings: [...next.warnings, "The last line is a first guess. Check it."],
  };
}

/** The index of the last segment that has begun at that time, or -1. A pause belongs to the words before it. */
export function segmentAt(segments: Segment[], seconds: number): number {
  // A player rounds the time that it is sent to.
  return segments.findLastIndex(({ start }) => start <= seconds + 0.01);
}

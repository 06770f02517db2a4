import type { Problem } from "./problems.ts";
import { joined, type Segment, withSpeakers, withUncovered } from "./segments.ts";
import { type Span, spaced, spread, type Word } from "./words.ts";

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
  /** Everyone who has been named, in an order that keeps their colours. */
  speakers: string[];
  /** It has been corrected since it was last downloaded. */
  unsaved: boolean;
  /** The server's guess at what is being said. */
  partial: Word | null;
  language: string;
  warnings: string[];
  problem: Problem | null;
}

/** What a running job tells. `segments` and `warnings` add to those that there are. */
export interface Change extends Partial<Omit<Transcript, "id" | "file" | "translated" | "speakers" | "unsaved">> {
  /** All the text again, by speaker. */
  labelled?: Parameters<typeof withSpeakers>[1];
  uncovered?: Span[];
}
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
    speakers: [],
    unsaved: false,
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

/** The transcript whose corrections would be lost if another began. */
export function endangered(history: Transcript[]): Transcript | undefined {
  const oldest = history.filter(({ segments }) => segments.length > 0)[historyLimit - 1];
  return oldest?.unsaved ? oldest : undefined;
}

/** Those who are known, and then the others in the order in which they first speak. */
export function speakersOf(segments: Segment[], known: string[] = []): string[] {
  return [...new Set([...known, ...segments.flatMap(({ speaker }) => speaker ?? [])])];
}

export function applyChange(old: Transcript, told: Change): Transcript {
  if (!isRunning(old)) return old;
  const { segments = [], warnings = [], labelled = [], uncovered = [], ...change } = told;
  const next = { ...old, ...change, warnings: [...old.warnings, ...warnings] };
  if (segments.length > 0) next.segments = old.file ? [...old.segments, ...segments] : joined(old.segments, segments);
  if (labelled.length > 0) next.segments = withSpeakers(next.segments, labelled);
  if (uncovered.length > 0) next.segments = withUncovered(next.segments, uncovered);
  if (next.segments !== old.segments) next.speakers = speakersOf(next.segments);
  if (isRunning(next) || !next.partial) return next;
  if (next.phase === "done") return { ...next, partial: null };
  // The sound is gone, so a guess is all there will be of it.
  const { start, end, text } = next.partial;
  return {
    ...next,
    segments: [...next.segments, { start, end, words: spread(spaced(text), next.partial) }],
    partial: null,
    warnings: [...next.warnings, "The last line is a first guess. Check it."],
  };
}

import { type Segment, speakerName } from "./segments.ts";
import { speakersOf, type Transcript } from "./transcript.ts";

export type Correction = (transcript: Transcript) => Transcript;
export type Correct = (correction: Correction) => void;

export const replacing =
  (row: number, segment: Segment): Correction =>
  (old) => ({
    ...old,
    segments: old.segments.with(row, segment),
    speakers: speakersOf([segment], old.speakers),
    unsaved: true,
  });

/** Two speakers who get the same name become one. */
export const renaming =
  (name: string, to: string): Correction =>
  (old) => {
    if (name === to) return old;
    const merges = old.speakers.includes(to);
    return {
      ...old,
      segments: old.segments.map((segment) => (segment.speaker === name ? { ...segment, speaker: to } : segment)),
      speakers: old.speakers.flatMap((each) => (each !== name ? each : merges ? [] : to)),
      unsaved: true,
    };
  };

/** What was corrected while the download was being made is still unsaved. */
export const downloaded =
  (segments: Segment[]): Correction =>
  (old) =>
    old.segments === segments ? { ...old, unsaved: false } : old;

/** A name for one more speaker. */
export function newSpeaker(speakers: string[]): string {
  for (let index = speakers.length; ; index++) {
    const name = speakerName(index < 26 ? String.fromCharCode(65 + index) : String(index + 1));
    if (!speakers.includes(name)) return name;
  }
}

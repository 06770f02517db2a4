import type { Language } from "../../api/types.ts";
import { clock, counted } from "../../ui/wording.ts";
import type { Transcript } from "./transcript.ts";

export function languageName(code: string, languages: Language[]): string {
  const name = languages.find((language) => language.code === code)?.name;
  return name?.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()) ?? code;
}

export function titleOf({ file, id }: Transcript): string {
  return file?.name ?? `Microphone, ${new Date(id).toLocaleTimeString()}`;
}

/** This changes seldom enough for a screen reader to announce it. */
export function phaseText({ phase }: Transcript, modelReady: boolean): string {
  return {
    uploading: "Uploading",
    transcribing: modelReady ? "Transcribing" : "Waiting for the model",
    opening: "Opening the microphone",
    listening: "Listening",
    finishing: modelReady ? "Finishing the last words" : "Waiting for the model",
    done: "Done",
    cancelled: "Cancelled",
    failed: "Failed",
  }[phase];
}

/** How far the present phase is, from 0 to 1, if that is known. */
export function fractionDone({ phase, sent, reached, length }: Transcript): number | null {
  if (phase === "uploading") return sent;
  // The length is an estimate.
  return phase === "transcribing" && length ? Math.min(1, reached / length) : null;
}

export function details(transcript: Transcript, languages: Language[]): string[] {
  const { phase, sent, reached, length, language, translated, segments } = transcript;
  if (phase === "uploading") return [`${Math.floor(100 * sent)}%`];
  const spoken = languageName(language, languages);
  const whole = length === null ? "" : clock(Math.max(reached, length));
  const part = reached > 0 ? clock(reached) + (whole && ` of ${whole}`) : "";
  const tongue = spoken && translated && language !== "en" ? `${spoken} to English` : spoken;
  const missed = segments.filter(({ uncovered, words }) => uncovered && words.length === 0).length;
  const gaps = missed > 0 ? `${counted(missed, "passage")} without words` : "";
  return [phase === "done" ? whole : part, tongue, gaps].filter((text) => text !== "");
}

import type { Schemas } from "../../api/types.ts";
import { padded } from "../../ui/wording.ts";
import type { Segment } from "./segments.ts";
import { textOf } from "./words.ts";

export type Cue = Schemas["Cue"];

const paragraphPauseSeconds = 2;

/** Words bring their own leading space, where their language has spaces. A turn or a long pause starts a paragraph. */
export function plainText(all: Segment[]): string {
  const segments = all.filter(({ words }) => words.length > 0);
  const pieces = segments.map(({ start, words, speaker, channel }, index) => {
    const before = segments[index - 1];
    const sameTurn = before && before.speaker === speaker && (speaker !== undefined || before.channel === channel);
    if (sameTurn && start - before.end < paragraphPauseSeconds) return textOf(words);
    return `\n\n${speaker && !sameTurn ? `${speaker}: ` : ""}${textOf(words).trimStart()}`;
  });
  return pieces.join("").trim();
}

function cueTime(seconds: number, point: string): string {
  const ms = Math.round(seconds * 1000);
  const whole = [ms / 3_600_000, (ms / 60_000) % 60, (ms / 1000) % 60].map((part) => padded(part)).join(":");
  return whole + point + padded(ms % 1000, 3);
}

const cueTimes = ({ start, end }: Cue, point: string) => `${cueTime(start, point)} --> ${cueTime(end, point)}`;

/** SRT has no escapes, so an arrow in the words is changed lest it be read as a time line. */
export function srtText(cues: Cue[]): string {
  return cues
    .map((cue, index) => `${index + 1}\n${cueTimes(cue, ",")}\n${cue.lines.join("\n").replaceAll("-->", "--›")}\n\n`)
    .join("");
}

export function vttText(cues: Cue[]): string {
  const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const voice = ({ speaker }: Cue) => (speaker ? `<v ${escaped(speaker)}>` : "");
  const blocks = cues.map((cue) => `${cueTimes(cue, ".")}\n${voice(cue)}${escaped(cue.lines.join("\n"))}\n\n`);
  return `WEBVTT\n\n${blocks.join("")}`;
}

/** Subtitles that are named like their video are found by players. */
export function downloadName(source: string | undefined, extension: string): string {
  return `${source?.replace(/(.)\.[^.]*$/, "$1") ?? "transcript"}.${extension}`;
}

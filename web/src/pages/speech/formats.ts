import type { Segment } from "../../api/types.ts";
import { padded } from "../../ui/wording.ts";

const paragraphPauseSeconds = 2;

/** Segments bring their own leading space, where their language has spaces. A long pause starts a paragraph. */
export function plainText(segments: Segment[]): string {
  const pieces = segments.map(({ start, text }, index) => {
    const pause = start - (segments[index - 1]?.end ?? start);
    return pause >= paragraphPauseSeconds ? `\n\n${text.trimStart()}` : text;
  });
  return pieces.join("").trim();
}

function cueTime(seconds: number, point: string): string {
  const ms = Math.round(seconds * 1000);
  const whole = [ms / 3_600_000, (ms / 60_000) % 60, (ms / 1000) % 60].map((part) => padded(part)).join(":");
  return whole + point + padded(ms % 1000, 3);
}

/** Each on one line, since an empty line would end its cue. */
function cues(segments: Segment[], point: string) {
  return segments
    .map(({ start, end, text }) => ({
      times: `${cueTime(start, point)} --> ${cueTime(end, point)}`,
      line: text.trim().replace(/\s*[\r\n]\s*/g, " "),
    }))
    .filter(({ line }) => line !== "");
}

/** SRT has no escapes, so an arrow in the words is shortened lest it be read as a time line. */
export function srtText(segments: Segment[]): string {
  return cues(segments, ",")
    .map(({ times, line }, index) => `${index + 1}\n${times}\n${line.replace(/-{2,}>/g, "->")}\n\n`)
    .join("");
}

export function vttText(segments: Segment[]): string {
  const escaped = (line: string) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return ["WEBVTT\n\n", ...cues(segments, ".").map(({ times, line }) => `${times}\n${escaped(line)}\n\n`)].join("");
}

/** Subtitles that are named like their video are found by players. */
export function downloadName(source: string | undefined, extension: string): string {
  return `${source?.replace(/(.)\.[^.]*$/, "$1") ?? "transcript"}.${extension}`;
}

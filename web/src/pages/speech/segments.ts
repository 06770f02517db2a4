// Puts together what the server sends apart: segments, their words, their speakers and speech without words.
import type { Schemas } from "../../api/types.ts";
import { type Span, spaced, spread, textOf, type Word } from "./words.ts";

/** One row of a transcript. */
export interface Segment extends Span {
  words: Word[];
  /** The name that is shown. */
  speaker?: string;
  channel?: number;
  /** Speech was heard here, but the model found no words. */
  uncovered?: boolean;
}

type Heard = Pick<Schemas["Segment"], "start" | "end" | "text" | "speaker" | "channel">;
type Timed = Pick<Schemas["Word"], "start" | "end" | "word">;

const pauseInSentenceSeconds = 2;
const mostJoinedWords = 50;

export const speakerName = (letter: string) => `Speaker ${letter}`;

const squeezed = (text: string) => text.replace(/\s/g, "");

/** Deals words out to the texts that they add up to, in order. A text gets null if its share spells something else. */
function dealer<Item extends Word>(words: Item[]) {
  let next = 0;
  let owed = 0;
  return (text: string): Item[] | null => {
    const first = next;
    owed += squeezed(text).length;
    while (owed > 0 && next < words.length) owed -= squeezed(words[next++]?.text ?? "").length;
    const taken = words.slice(first, next);
    return squeezed(textOf(taken)) === squeezed(text) ? taken : null;
  };
}

/** The server lists the words of all segments together, without their spaces. */
export function withWords(heard: Heard[], timed: Timed[] = []): Segment[] {
  const deal = dealer(timed.map(({ word, start, end }) => ({ text: word, start, end })).filter(({ text }) => text));
  return heard.map(({ start, end, text, speaker, channel }) => {
    let done = 0;
    const words = deal(text)?.map((word) => ({
      ...word,
      text: text.slice(done, (done = text.indexOf(word.text, done) + word.text.length)),
    }));
    return { start, end, words: words ?? spread(text, { start, end }), speaker: speaker && speakerName(speaker), channel };
  });
}

/** A file's speakers come at its end, as the same words in the same order, split where the speaker changes. */
export function withSpeakers(segments: Segment[], labelled: Heard[]): Segment[] {
  const deal = dealer(segments.flatMap(({ words, channel }) => words.map((word) => ({ ...word, channel }))));
  return labelled.map(({ start, end, text, speaker }) => {
    const taken = deal(text);
    const words = taken?.map((word) => ({ text: word.text, start: word.start, end: word.end }));
    return {
      start,
      end,
      words: words ?? spread(spaced(text), { start, end }),
      speaker: speaker && speakerName(speaker),
      channel: taken?.[0]?.channel,
    };
  });
}

/** Gives each span a row without words, in its place. */
export function withUncovered(segments: Segment[], spans: Span[]): Segment[] {
  const all = [...segments];
  for (const { start, end } of spans) {
    all.splice(all.findLastIndex((each) => each.start <= start) + 1, 0, { start, end, words: [], uncovered: true });
  }
  return all;
}

/** Whether live words that begin at that time go on with this row's sentence. */
export function goesOn({ words, end }: Segment, start: number): boolean {
  const last = words.at(-1)?.text ?? "";
  const ended = /[.?!。？！؟।]["”')]*$/.test(last) && !/^\s*(Mrs?|Ms|Dr|St)\.$/.test(last);
  return !ended && start - end < pauseInSentenceSeconds && words.length < mostJoinedWords;
}

/** Live words settle a few at a time. They are joined into sentences. */
export function joined(segments: Segment[], pieces: Segment[]): Segment[] {
  const all = [...segments];
  for (const piece of pieces) {
    const last = all.at(-1);
    if (last && last.speaker === piece.speaker && goesOn(last, piece.start)) {
      all[all.length - 1] = { ...last, end: piece.end, words: [...last.words, ...piece.words] };
    } else {
      all.push(piece);
    }
  }
  return all;
}

/** The indices of a segment, and of a word in it. */
export type Place = [row: number, word: number];

/** What is being said at that time: several places when people talk at once. A pause belongs to the words before it. */
export function placesAt(segments: Segment[], seconds: number): Place[] {
  // A player rounds the time that it is sent to.
  const begun = ({ start }: Span) => start <= seconds + 0.005;
  const rows: number[] = [];
  segments.forEach((segment, row) => {
    if (begun(segment) && seconds + 0.005 < segment.end) rows.push(row);
  });
  if (rows.length === 0) rows.push(segments.findLastIndex(begun));
  return rows.filter((row) => row >= 0).map((row) => [row, Math.max(0, segments[row]?.words.findLastIndex(begun) ?? 0)]);
}

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Icon } from "../../ui/icon.tsx";
import { clock } from "../../ui/wording.ts";
import type { Segment } from "./segments.ts";

interface Props {
  row: number;
  segment: Segment;
  /** The class of the speaker's colour. */
  colour: string | undefined;
  startsTurn: boolean;
  /** The index of the word being played, or -1. */
  playing: number;
  tabStop: boolean;
  playable: boolean;
  editable: boolean;
  /** The guess at how the sentence goes on. */
  guess: string | null;
  /** It takes the place of the words. */
  editor: VNode | null;
}

function Words({ segment, playing, playable, guess }: Pick<Props, "segment" | "playing" | "playable" | "guess">) {
  if (segment.words.length === 0) {
    const until = clock(Math.ceil(segment.end));
    return <p class="wordless">{segment.uncovered ? `Speech until ${until}, but no words were found` : "Text removed"}</p>;
  }
  return (
    <p dir="auto">
      {segment.words.flatMap(({ text }, index) => [
        text.startsWith(" ") && " ",
        <span data-word={index} tabIndex={playable ? -1 : undefined} aria-current={index === playing || undefined}>
          {text.trim()}
        </span>,
      ])}
      {guess && <span class="partial">{guess}</span>}
    </p>
  );
}

/** It has no handlers: the list takes its clicks and keys. */
export function SegmentRow({ row, segment, colour, startsTurn, playing, tabStop, playable, editable, guess, editor }: Props) {
  // Hours of speech have thousands of rows, of which one or two change with each word that is played.
  return useMemo(() => {
    const time = clock(segment.start);
    const tabIndex = tabStop ? 0 : -1;
    return (
      <li data-row={row} class={colour} aria-current={playing >= 0 || undefined}>
        {startsTurn && <bdi class="speaker">{segment.speaker}</bdi>}
        {playable ? (
          <button type="button" class="time" tabIndex={tabIndex} aria-label={`Play from ${time}`}>
            {time}
          </button>
        ) : (
          <span class="time">{time}</span>
        )}
        {editor ?? <Words segment={segment} playing={playing} playable={playable} guess={guess} />}
        {editable && (
          <button type="button" class="correct" tabIndex={tabIndex} aria-label={`Correct the text at ${time}`} title="Correct (F2)">
            <Icon name="edit" />
          </button>
        )}
      </li>
    );
  }, [row, segment, colour, startsTurn, playing, tabStop, playable, editable, guess, editor]);
}

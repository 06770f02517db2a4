import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clock } from "../../ui/wording.ts";
import { type Correct, replacing } from "./corrections.ts";
import { SegmentEditor } from "./segment-editor.tsx";
import { SegmentRow } from "./segment-row.tsx";
import { goesOn, type Place } from "./segments.ts";
import { colourOf } from "./speakers.tsx";
import type { Transcript } from "./transcript.ts";
import { spaced } from "./words.ts";

/** For this long after the reader scrolls, the list does not follow the player. */
const handsOffMs = 4000;
const nearEndPixels = 40;
const nowhere: Place[] = [];

export interface Player {
  playFrom: (seconds: number) => void;
  /** Tells whether it was playing. */
  pause: () => boolean;
}

interface Props {
  transcript: Transcript;
  playing?: Place[];
  /** Null when there is nothing to play. */
  player: Player | null;
  /** Null while words are still coming. */
  correct: Correct | null;
}

const rowOf = (target: EventTarget | null) => (target as Element).closest<HTMLElement>("[data-row]");

/** The list has one row's stops for the Tab key, however long it is, and the arrows move within it. */
function nextFocus({ key, target }: KeyboardEvent): HTMLElement | null | undefined {
  const row = rowOf(target);
  if (!row) return null;
  if (key === "ArrowRight" || key === "ArrowLeft") {
    const forward = (key === "ArrowRight") !== row.querySelector("p")?.matches(":dir(rtl)");
    const stops = (within: Element | null) => [...(within?.querySelectorAll<HTMLElement>("button.time, p > [tabindex]") ?? [])];
    const all = [row.previousElementSibling, row, row.nextElementSibling].flatMap(stops);
    const at = all.indexOf(target as HTMLElement);
    return at < 0 ? null : all[at + (forward ? 1 : -1)];
  }
  const rows: Partial<Record<string, Element | null>> = {
    ArrowDown: row.nextElementSibling,
    ArrowUp: row.previousElementSibling,
    Home: row.parentElement?.firstElementChild,
    End: row.parentElement?.lastElementChild,
  };
  return rows[key]?.querySelector("button");
}

export function SegmentList({ transcript, playing = nowhere, player, correct }: Props) {
  const { file, segments, speakers, partial, language, translated } = transcript;
  const list = useRef<HTMLOListElement>(null);
  const atEnd = useRef(true);
  const touched = useRef(-Infinity);
  const [focused, setFocused] = useState(0);
  const [edited, setEdited] = useState(-1);
  const current = playing[0]?.[0] ?? -1;
  const last = segments.at(-1);
  const guess = partial && last && goesOn(last, partial.start) ? spaced(partial.text) : null;

  // The page renders again with every poll.
  const rows = useMemo(() => {
    const words = new Map(playing);
    function close() {
      list.current?.children[edited]?.querySelector<HTMLElement>(".correct")?.focus();
      setEdited(-1);
    }
    return segments.map((segment, row) => (
      <SegmentRow
        key={row}
        row={row}
        segment={segment}
        colour={segment.speaker && colourOf(segment.speaker, speakers)}
        startsTurn={!!segment.speaker && segment.speaker !== segments[row - 1]?.speaker}
        playing={words.get(row) ?? -1}
        tabStop={row === Math.min(focused, segments.length - 1)}
        playable={player !== null}
        editable={correct !== null}
        guess={row === segments.length - 1 ? guess : null}
        editor={
          row === edited && correct ? (
            <SegmentEditor
              segment={segment}
              speakers={speakers}
              onChange={(changed) => correct(replacing(row, changed))}
              onClose={close}
            />
          ) : null
        }
      />
    ));
  }, [segments, speakers, playing, focused, edited, guess, player, correct]);

  useLayoutEffect(() => {
    if (!file && !correct && atEnd.current) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [file, correct, segments, partial]);

  useLayoutEffect(() => {
    const box = list.current;
    const row = box?.children[current];
    if (!box || !(row instanceof HTMLElement) || performance.now() - touched.current < handsOffMs) return;
    if (box.querySelector(".segment-editor")) return;
    const top = row.offsetTop - box.scrollTop;
    if (top < 0 || top + row.offsetHeight > box.clientHeight) box.scrollTop += top - box.clientHeight / 4;
  }, [current]);

  const touch = () => (touched.current = performance.now());
  const indexOf = (target: EventTarget | null) => Number(rowOf(target)?.dataset.row ?? -1);

  function playFrom(target: HTMLElement) {
    const segment = segments[indexOf(target)];
    if (segment) player?.playFrom((segment.words[Number(target.dataset.word)] ?? segment).start);
  }

  function onClick(event: MouseEvent) {
    const target = event.target as HTMLElement;
    if (target.closest(".correct")) setEdited(indexOf(target) === edited ? -1 : indexOf(target));
    // Selecting words ends in a click too.
    else if (target.matches("button.time") || (getSelection()?.type !== "Range" && indexOf(target) !== edited)) playFrom(target);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const target = event.target as HTMLElement;
    const onWord = target.dataset.word !== undefined;
    const next = nextFocus(event);
    if (next) {
      touch();
      next.focus();
    } else if (event.key === "F2" && correct) {
      setEdited(indexOf(target));
    } else if (onWord && (event.key === "Enter" || event.key === " ")) {
      if (event.key === "Enter" || !player?.pause()) playFrom(target);
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    // Not a live region: a screen reader's voice would go back into the microphone.
    <ol
      ref={list}
      class={player ? "segments playable" : "segments"}
      aria-label="Words"
      lang={translated ? "en" : language || undefined}
      tabIndex={player || correct ? undefined : 0}
      onClick={onClick}
      onKeyDown={onKeyDown}
      onFocusIn={({ target }) => setFocused(Math.max(0, indexOf(target)))}
      onWheel={touch}
      onTouchMove={touch}
      onScroll={({ currentTarget: box }) => {
        atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < nearEndPixels;
      }}
    >
      {rows}
      {partial && guess === null && (
        <li key="partial" class="partial">
          <span class="time">{clock(partial.start)}</span>
          <p dir="auto">{partial.text.trim()}</p>
        </li>
      )}
    </ol>
  );
}

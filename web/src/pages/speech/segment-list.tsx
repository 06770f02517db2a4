import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Segment } from "../../api/types.ts";
import { clock } from "../../ui/wording.ts";
import type { Transcript } from "./transcript.ts";

/** For this long after the reader scrolls, the list does not follow the player. */
const handsOffMs = 4000;
const nearEndPixels = 40;

interface Props {
  transcript: Transcript;
  /** The index of the segment being played, or -1. */
  current: number;
  /** Null when there is nothing to play. */
  onSeek: ((seconds: number) => void) | null;
}

interface RowProps extends Pick<Props, "onSeek"> {
  segment: Segment;
  current: boolean;
  tabStop: boolean;
}

function Row({ segment, current, tabStop, onSeek }: RowProps) {
  const time = clock(segment.start);
  function click({ target }: MouseEvent) {
    // Selecting words ends in a click too.
    if (target instanceof HTMLButtonElement || getSelection()?.type !== "Range") onSeek?.(segment.start);
  }
  return (
    <li aria-current={current || undefined} onClick={click}>
      {onSeek ? (
        <button type="button" class="time" tabIndex={tabStop ? 0 : -1} aria-label={`Play from ${time}`}>
          {time}
        </button>
      ) : (
        <span class="time">{time}</span>
      )}
      <p dir="auto">{segment.text.trim()}</p>
    </li>
  );
}

/** The list is one stop for the Tab key, however long it is, and the arrows move within it. */
function moveFocus(event: KeyboardEvent) {
  const row = (event.target as Element).closest("li");
  const rows: Partial<Record<string, Element | null>> = {
    ArrowDown: row?.nextElementSibling,
    ArrowUp: row?.previousElementSibling,
    Home: row?.parentElement?.firstElementChild,
    End: row?.parentElement?.lastElementChild,
  };
  const button = rows[event.key]?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
}

export function SegmentList({ transcript: { file, segments, partial, language, translated }, current, onSeek }: Props) {
  const list = useRef<HTMLOListElement>(null);
  const atEnd = useRef(true);
  const touched = useRef(-Infinity);

  // A long file has thousands of rows, and the page renders again with every poll.
  const rows = useMemo(
    () =>
      segments.map((segment, index) => (
        <Row
          key={index}
          segment={segment}
          current={index === current}
          tabStop={index === Math.max(0, current)}
          onSeek={onSeek}
        />
      )),
    [segments, current, onSeek],
  );

  useLayoutEffect(() => {
    if (!file && atEnd.current) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [file, segments, partial]);

  useLayoutEffect(() => {
    const box = list.current;
    const row = box?.children[current];
    if (!box || !(row instanceof HTMLElement) || performance.now() - touched.current < handsOffMs) return;
    const top = row.offsetTop - box.scrollTop;
    if (top < 0 || top + row.offsetHeight > box.clientHeight) box.scrollTop += top - box.clientHeight / 4;
  }, [current]);

  const touch = () => (touched.current = performance.now());
  return (
    // Not a live region: a screen reader's voice would go back into the microphone.
    <ol
      ref={list}
      class={onSeek ? "segments playable" : "segments"}
      aria-label="Words"
      lang={translated ? "en" : language || undefined}
      tabIndex={onSeek ? undefined : 0}
      onKeyDown={moveFocus}
      onWheel={touch}
      onTouchMove={touch}
      onScroll={({ currentTarget: box }) => {
        atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < nearEndPixels;
      }}
    >
      {rows}
      {partial && (
        <li key="partial" class="partial">
          <span class="time">{clock(partial.start)}</span>
          <p dir="auto">{partial.text.trim()}</p>
        </li>
      )}
    </ol>
  );
}

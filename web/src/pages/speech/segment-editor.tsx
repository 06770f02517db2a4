import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clock } from "../../ui/wording.ts";
import { newSpeaker } from "./corrections.ts";
import type { Segment } from "./segments.ts";
import { corrected, textOf } from "./words.ts";

const longestText = 2000;

interface Props {
  segment: Segment;
  speakers: string[];
  onChange: (segment: Segment) => void;
  onClose: () => void;
}

/** Each change counts at once, so there is no draft to lose. Cancel puts back what there was. */
export function SegmentEditor({ segment, speakers, onChange, onClose }: Props) {
  const [before] = useState(segment);
  const [offered] = useState(speakers);
  const [text, setText] = useState(textOf(segment.words).trim());
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);

  // After a speaker has been renamed, Cancel would bring the old name back.
  useLayoutEffect(() => {
    const giveWay = ({ target }: Event) => {
      if (target instanceof Element && target.closest("dialog")) onClose();
    };
    addEventListener("focusin", giveWay);
    return () => removeEventListener("focusin", giveWay);
  }, [onClose]);

  function type(typed: string) {
    setText(typed);
    onChange({ ...segment, words: corrected(before, typed) });
  }

  function cancel() {
    if (segment !== before) onChange(before);
    onClose();
  }

  function onKeyDown(event: KeyboardEvent) {
    event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key !== "Enter" || event.target !== input.current) return;
    event.preventDefault();
    onClose();
  }

  return (
    <div class="segment-editor" onKeyDown={onKeyDown}>
      <textarea
        ref={input}
        dir="auto"
        rows={3}
        maxLength={longestText}
        aria-label={`Text at ${clock(segment.start)}`}
        value={text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
      />
      <div class="actions">
        <select
          aria-label="Said by"
          value={segment.speaker ?? ""}
          onChange={({ currentTarget }) => onChange({ ...segment, speaker: currentTarget.value || undefined })}
        >
          {!before.speaker && <option value="">No speaker</option>}
          {offered.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
          <option value={newSpeaker(offered)}>New speaker</option>
        </select>
        <button type="button" class="button" onClick={cancel}>
          Cancel
        </button>
        <button type="button" class="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </div>
  );
}

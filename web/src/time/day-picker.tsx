import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../ui/icon-button.tsx";
import { dateValue, dayAround, parseDateValue, type Period } from "./period.ts";

interface Props {
  day: Period;
  /** How many days the arrows move. */
  step?: number;
  onChange: (day: Period) => void;
}

export function DayPicker({ day, step = 1, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const value = dateValue(day.start);
  const today = dayAround(Date.now());
  const later = dayAround(day.start, step);

  function showValue() {
    if (input.current && input.current.value !== value) input.current.value = value;
  }

  // As a prop, it would undo a half-typed date at every render.
  useLayoutEffect(showValue, [value]);

  return (
    <div class="day-picker">
      <IconButton icon="back" label="Earlier" onClick={() => onChange(dayAround(day.start, -step))} />
      <input
        ref={input}
        type="date"
        aria-label="Day"
        max={dateValue(Math.max(today.start, day.start))}
        onBlur={showValue}
        onChange={({ currentTarget }) => {
          const chosen = parseDateValue(currentTarget.value);
          if (chosen) onChange(chosen);
        }}
      />
      <IconButton
        icon="forward"
        label="Later"
        disabled={day.start >= today.start}
        onClick={() => onChange(later.start < today.start ? later : today)}
      />
    </div>
  );
}

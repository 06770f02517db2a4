import { useId, useState } from "preact/hooks";
import { useTyped } from "../use-typed.ts";
import { type Knob, nearestStop, parseTyped, shownValue, storedValue, withUnit } from "./knobs.ts";
import type { Tunable } from "./tunable.ts";

interface OriginProps {
  label: string;
  own: boolean;
  inherited: string;
  onReset: () => unknown;
}

/** Says where a value comes from, and leads back to the inherited one. */
export function Origin({ label, own, inherited, onReset }: OriginProps) {
  if (!own) return <span class="hint origin">Inherited</span>;
  return (
    <button type="button" class="origin" aria-label={`Reset to ${inherited}: ${label}`} onClick={() => void onReset()}>
      Reset to {inherited}
    </button>
  );
}

export function KnobField({ knob, tunable }: { knob: Knob; tunable: Tunable<number> }) {
  const id = useId();
  const [sliding, setSliding] = useState<number | null>(null);
  const shown = sliding ?? shownValue(knob, tunable.value);
  const stopOf = (slider: HTMLInputElement) => knob.stops[slider.valueAsNumber] ?? shown;
  const set = (value: number) => tunable.set(storedValue(knob, value));
  const { input, error } = useTyped(knob.label, String(shown), (text) => {
    if (text === "") return tunable.set(null);
    const value = parseTyped(knob, text);
    return value instanceof Error ? value : set(value);
  });

  return (
    <div class="knob">
      <label id={`${id}-label`} for={id}>
        {knob.label}
      </label>
      <Origin
        label={knob.label}
        own={tunable.own}
        inherited={withUnit(knob, shownValue(knob, tunable.inherited))}
        onReset={() => tunable.set(null)}
      />
      <input
        type="range"
        min={0}
        max={knob.stops.length - 1}
        value={nearestStop(knob, shown)}
        aria-labelledby={`${id}-label`}
        aria-valuetext={withUnit(knob, shown)}
        onInput={({ currentTarget }) => setSliding(stopOf(currentTarget))}
        onChange={({ currentTarget }) => {
          setSliding(null);
          void set(stopOf(currentTarget));
        }}
        // A slider that is let go where it began reports no change.
        onPointerUp={() => setTimeout(() => setSliding(null))}
        onBlur={() => setSliding(null)}
      />
      <span class="amount">
        <input id={id} inputMode="decimal" aria-describedby={`${id}-unit ${id}-note`} {...input} />
        <span id={`${id}-unit`}>{knob.unit}</span>
      </span>
      <p id={`${id}-note`} class={error ? "error" : "hint"} aria-live="polite">
        {error ?? knob.hint}
      </p>
    </div>
  );
}

import { useState } from "preact/hooks";

interface Props<Option> {
  label: string;
  options: Option[];
  value: Option[];
  /** What it means to pick none. */
  none?: string;
  textOf?: (option: Option) => string;
  onChange: (value: Option[]) => void;
}

/** A choice of several. What was picked at the start stays on offer, though it may no longer be an option. */
export function Picks<Option extends string>({ label, options, value, none, textOf = String, onChange }: Props<Option>) {
  const [first] = useState(value);
  const offered = [...new Set([...options, ...first, ...value])];
  const toggle = (option: Option) => onChange(offered.filter((each) => value.includes(each) !== (each === option)));
  if (offered.length === 0) return null;
  return (
    <fieldset class="picks">
      <legend>
        {label} {value.length === 0 && <span class="hint">{none}</span>}
      </legend>
      {offered.map((option) => (
        <label key={option}>
          <input type="checkbox" checked={value.includes(option)} onChange={() => toggle(option)} />
          {textOf(option)}
        </label>
      ))}
    </fieldset>
  );
}

export function Check({ label, value, onChange }: { label: string; value: boolean; onChange: (on: boolean) => void }) {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

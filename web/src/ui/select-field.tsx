import { useId } from "preact/hooks";

interface Props<T> {
  label: string;
  value: T;
  options: (readonly [value: T, text: string])[];
  hint?: string;
  onChange: (value: T) => void;
}

export function SelectField<T extends string>({ label, value, options, hint, onChange }: Props<T>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={value}
        aria-describedby={hint && `${id}-note`}
        onChange={(event) => onChange(event.currentTarget.value as T)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      {hint && (
        <p id={`${id}-note`} class="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

interface Props {
  label: string;
  /** The text of the empty value. */
  any?: string;
  value: string;
  options: [value: string, text: string][];
  onChange: (value: string) => void;
}

/** A filter. The empty value stands for any. */
export function Choice({ label, any = `Any ${label}`, value, options, onChange }: Props) {
  return (
    <select aria-label={`Filter by ${label}`} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      <option value="">{any}</option>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** The distinct names, sorted, each with its text. */
export function optionsOf(names: (string | undefined)[], text = (name: string) => name): Props["options"] {
  return [...new Set(names.filter((name): name is string => !!name))].sort().map((name) => [name, text(name)]);
}

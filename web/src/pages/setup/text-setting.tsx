import { useId } from "preact/hooks";
import { type Commit, useTyped } from "./use-typed.ts";

interface Props {
  label: string;
  value: string;
  hint?: string;
  placeholder?: string;
  onCommit: Commit;
}

export function TextSetting({ label, value, hint, placeholder, onCommit }: Props) {
  const id = useId();
  const { input, error } = useTyped(label, value, onCommit);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} placeholder={placeholder} aria-describedby={`${id}-note`} {...input} />
      <p id={`${id}-note`} class={error ? "error" : "hint"} aria-live="polite">
        {error ?? hint}
      </p>
    </div>
  );
}

import { useEffect, useId, useRef } from "preact/hooks";
import type { ApiError } from "../api/client.ts";

interface Props {
  label: string;
  value: string;
  onInput: (value: string) => void;
  hint?: string;
  error?: ApiError;
  placeholder?: string;
  required?: boolean;
  maxLength?: number;
  /** Hides the text, and tells a password manager whether to fill it in. */
  secret?: "current-password" | "new-password";
  autocomplete?: "username";
}

export function Field(props: Props) {
  const { label, value, onInput, hint, error, placeholder, required, maxLength, secret, autocomplete } = props;
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const problem = error?.about(label);
  const note = problem ?? hint;
  useEffect(() => {
    if (problem) input.current?.focus();
  }, [problem]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        ref={input}
        id={id}
        {...(secret ? { type: "password" } : { type: "text" })}
        value={value}
        placeholder={placeholder}
        required={required}
        maxLength={maxLength}
        autocomplete={secret ?? autocomplete ?? "off"}
        autocapitalize="off"
        spellcheck={false}
        aria-invalid={error !== undefined}
        aria-describedby={note && `${id}-note`}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      {note && (
        <p id={`${id}-note`} class={error ? "error" : "hint"} role={error ? "alert" : undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

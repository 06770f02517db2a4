import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../../api/client.ts";

/** Takes the text, and gives what is wrong with it, if anything. */
export type Commit = (text: string) => Promise<Error | null> | Error | null;

/** Text that is committed by Enter or by leaving it. Text that is turned down stays, with the cause. */
export function useTyped(label: string, value: string, onCommit: Commit) {
  const [typed, setTyped] = useState<string | null>(null);
  const [refused, setRefused] = useState<{ text: string; message: string; instead: string } | null>(null);
  const uncommitted = useRef<string>(null);
  const latest = useRef(() => Promise.resolve());

  async function commit() {
    const text = uncommitted.current;
    if (text === null) return;
    uncommitted.current = null;
    setTyped(null);
    setRefused(null);
    const error = text.trim() === value ? null : await onCommit(text.trim());
    if (error) setRefused({ text, message: error instanceof ApiError ? error.about(label) : error.message, instead: value });
  }
  latest.current = commit;
  useLayoutEffect(() => () => void latest.current(), []);
  // A value that is shown before it is saved may go back only after its refusal has come.
  useLayoutEffect(() => setRefused((known) => (known?.instead === value ? known : null)), [value]);

  return {
    error: refused?.message,
    input: {
      type: "text",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      value: typed ?? refused?.text ?? value,
      "aria-invalid": refused !== null,
      onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
        setTyped((uncommitted.current = currentTarget.value)),
      onBlur: () => void commit(),
      onKeyDown: ({ key, isComposing }: KeyboardEvent) => {
        if (key === "Enter" && !isComposing) void commit();
      },
    } as const,
  };
}

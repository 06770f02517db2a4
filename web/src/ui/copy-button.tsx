import { useState } from "preact/hooks";
import { copy } from "./clipboard.ts";
import { Icon } from "./icon.tsx";

export function CopyButton({ text }: { text: string }) {
  const [last, setLast] = useState({ text: "", outcome: "" });
  const report = (outcome: string) => () => setLast({ text, outcome });
  return (
    <button type="button" class="button" onClick={() => void copy(text).then(report("Copied"), report("Not copied"))}>
      <Icon name="copy" />
      <span aria-live="polite">{last.text === text && last.outcome ? last.outcome : "Copy"}</span>
    </button>
  );
}

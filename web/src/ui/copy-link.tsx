import { useEffect, useState } from "preact/hooks";
import { copy } from "./clipboard.ts";
import { Icon } from "./icon.tsx";

const shownMs = 2000;

/** Copies the whole address of a page of the viewer. `to` starts with "#". */
export function CopyLink({ to }: { to: string }) {
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(""), shownMs);
    return () => clearTimeout(timer);
  }, [outcome]);
  const report = (text: string) => () => setOutcome(text);
  const copyLink = () => void copy(location.origin + location.pathname + to).then(report("Copied"), report("Not copied"));
  return (
    <button type="button" class="button copy-link" onClick={copyLink}>
      <Icon name={outcome === "Copied" ? "done" : "link"} />
      <span aria-live="polite">{outcome || "Copy link"}</span>
    </button>
  );
}

import { useEffect, useState } from "preact/hooks";
import { copy } from "../../ui/clipboard.ts";
import { saveText } from "../../ui/download.ts";
import { Icon } from "../../ui/icon.tsx";
import { downloadName, plainText, srtText, vttText } from "./formats.ts";
import type { Transcript } from "./transcript.ts";

const outcomeMs = 2500;

const formats = [
  { name: "Text", extension: "txt", write: (segments: Transcript["segments"]) => `${plainText(segments)}\n` },
  { name: "SRT", extension: "srt", write: srtText },
  { name: "VTT", extension: "vtt", write: vttText },
];

export function Exports({ transcript: { file, segments } }: { transcript: Transcript }) {
  const [outcome, setOutcome] = useState<"Copied" | "Not copied" | null>(null);
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(null), outcomeMs);
    return () => clearTimeout(timer);
  }, [outcome]);

  function copyText() {
    copy(plainText(segments)).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not copied"),
    );
  }

  return (
    <div class="actions exports">
      <button type="button" class="button" onClick={copyText}>
        <Icon name={outcome === "Copied" ? "done" : "copy"} />
        <span aria-live="polite">{outcome ?? "Copy"}</span>
      </button>
      {formats.map(({ name, extension, write }) => (
        <button
          key={name}
          type="button"
          class="button"
          aria-label={`Download as ${name}`}
          onClick={() => saveText(write(segments), downloadName(file?.name, extension))}
        >
          <Icon name="download" />
          {name}
        </button>
      ))}
    </div>
  );
}

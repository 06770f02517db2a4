import { useEffect, useState } from "preact/hooks";
import { dataOf, http } from "../../api/client.ts";
import { copy } from "../../ui/clipboard.ts";
import { saveText } from "../../ui/download.ts";
import { useAction } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import { type Correct, downloaded } from "./corrections.ts";
import { type Cue, downloadName, plainText, srtText, vttText } from "./formats.ts";
import type { Segment } from "./segments.ts";
import { scripts } from "./subtitles.ts";
import type { Transcript } from "./transcript.ts";

const outcomeMs = 2500;

async function cuesOf(segments: Segment[], names_in_text: boolean): Promise<Cue[]> {
  const parts: Cue[][] = [];
  for (const body of scripts(segments)) {
    parts.push((await dataOf(http.POST("/api/v1/subtitles", { params: { query: { names_in_text } }, body }))).cues);
  }
  return parts.flat();
}

const formats: { name: string; extension: string; write: (segments: Segment[]) => Promise<string> }[] = [
  { name: "Text", extension: "txt", write: (segments) => Promise.resolve(`${plainText(segments)}\n`) },
  { name: "SRT", extension: "srt", write: (segments) => cuesOf(segments, true).then(srtText) },
  { name: "VTT", extension: "vtt", write: (segments) => cuesOf(segments, false).then(vttText) },
];

export function Exports({ transcript: { file, segments }, correct }: { transcript: Transcript; correct: Correct | null }) {
  const [outcome, setOutcome] = useState<"Copied" | "Not copied" | null>(null);
  const { busy, error, run } = useAction();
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

  async function download({ extension, write }: (typeof formats)[number]) {
    saveText(await write(segments), downloadName(file?.name, extension));
    correct?.(downloaded(segments));
  }

  return (
    <>
      <div class="actions exports">
        <button type="button" class="button" onClick={copyText}>
          <Icon name={outcome === "Copied" ? "done" : "copy"} />
          <span aria-live="polite">{outcome ?? "Copy"}</span>
        </button>
        {formats.map((format) => (
          <button
            key={format.name}
            type="button"
            class="button"
            aria-label={`Download as ${format.name}`}
            aria-disabled={busy}
            onClick={() => run(() => download(format))}
          >
            <Icon name="download" />
            {format.name}
          </button>
        ))}
      </div>
      <ErrorText error={error && new Error(`The subtitles were not made. ${error.message}`)} />
    </>
  );
}

import { useState } from "preact/hooks";
import { useRights } from "../accounts/rights.ts";
import { ApiError } from "../api/client.ts";
import { checkClip, clipUrl, type Coverage, fetchCoverage } from "../api/history.ts";
import type { Star } from "../api/types.ts";
import { clock } from "../speech/formats.ts";
import { contains, dayAround, lengthOf, type Period, second } from "../time/period.ts";
import { momentText, timeText } from "../time/wording.ts";
import { saveUrl } from "../ui/download.ts";
import { useAction } from "../ui/hooks.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Icon } from "../ui/icon.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { outOfReachText } from "./footage.ts";
import { StarDialog, UnstarDialog } from "./star-dialogs.tsx";

async function download(camera: string, range: Period, format: "mp4" | "vtt"): Promise<void> {
  // Cut to the footage there is now, so that a download that is resumed gets the same file.
  const coverage = await fetchCoverage(camera, range);
  const [start, end] = [coverage.spans[0]?.start, coverage.spans.at(-1)?.end];
  if (start === undefined || end === undefined) {
    const away = outOfReachText(coverage, range);
    throw new ApiError(away ? `All of this range's footage is ${away}.` : "This range has no footage. Move its ends.", 404);
  }
  if (format === "mp4") await checkClip(camera, { start, end });
  saveUrl(clipUrl(camera, { start, end }, format, true), `${camera}.${format}`);
}

interface Props {
  camera: string;
  range: Period;
  /** Where the playhead is. */
  time: number;
  coverage: Coverage;
  /** The star that has just this range. */
  star?: Star;
  onChange: (range: Period | null) => void;
  onStarsChanged: () => void;
}

/** What can be done with the selected range. */
export function RangeBar({ camera, range, time, coverage, star, onChange, onStarsChanged }: Props) {
  const { busy, error, run } = useAction();
  const { admin } = useRights();
  const [dialog, setDialog] = useState<Star | "new" | null>(null);
  const closing = { onChanged: onStarsChanged, onClose: () => setDialog(null) };
  const length = lengthOf(range);
  const away = outOfReachText(coverage, range);
  const text = (edge: number) => (contains(dayAround(time), edge) ? timeText : momentText)(edge);
  const startHere = () => onChange({ start: time, end: range.end - time >= second ? range.end : time + length });
  const endHere = () => onChange({ start: time - range.start >= second ? range.start : time - length, end: time });

  return (
    <div class="range-bar" role="group" aria-label="Selected range">
      <p>
        {text(range.start)} – {text(range.end)} <span class="hint">{clock(Math.round(length / second))}</span>
      </p>
      <div class="actions">
        <button type="button" class="button" title="Start the range at the playhead" onClick={startHere}>
          Start here
        </button>
        <button type="button" class="button" title="End the range at the playhead" onClick={endHere}>
          End here
        </button>
      </div>
      <div class="actions">
        {(["mp4", "vtt"] as const).map((format) => (
          <button
            key={format}
            type="button"
            class="button"
            aria-label={`Download ${format === "mp4" ? "MP4" : "captions"}`}
            aria-disabled={busy}
            onClick={() => run(() => download(camera, range, format))}
          >
            <Icon name="download" />
            {format === "mp4" ? "MP4" : "Captions"}
          </button>
        ))}
        {admin && (
          <button type="button" class={star ? "button has-star" : "button"} onClick={() => setDialog(star ?? "new")}>
            <Icon name="star" />
            {star ? "Unstar" : "Star"}
          </button>
        )}
        <IconButton icon="close" label="Clear the range" onClick={() => onChange(null)} />
      </div>
      {away && !error && <p class="hint left-out">A download leaves out what is {away}.</p>}
      <ErrorText error={error} />
      {dialog === "new" && <StarDialog camera={camera} range={range} {...closing} />}
      {dialog && dialog !== "new" && <UnstarDialog star={dialog} {...closing} />}
    </div>
  );
}

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../../api/client.ts";
import { checkClip, clipUrl, fetchCoverage } from "../../api/history.ts";
import type { Star } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { useRights } from "../../session/rights.ts";
import { contains, dayAround, lengthOf, minute, type Period, second } from "../../time/period.ts";
import { momentText, timeText } from "../../time/wording.ts";
import { saveUrl } from "../../ui/download.ts";
import { useAction, useSettled } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import { clock } from "../../ui/wording.ts";
import { EvidenceButtons } from "./evidence/evidence-buttons.tsx";
import { type Download, downloadOf, outOfReachText } from "./footage.ts";
import { StarDialog, UnstarDialog } from "./star-dialogs.tsx";

const settleMs = 200;

const lengthText = (ms: number) => clock(Math.round(ms / second));

/** The footage in a range, which is null while it loads. */
function useCoverage(camera: string, range: Period) {
  const settled = useSettled(range, settleMs);
  const load = useCallback(() => fetchCoverage(camera, settled), [camera, settled]);
  const { value } = useFetched(load, range.end > Date.now() - minute ? 2 * second : minute);
  return settled === range ? value : null;
}

/** How the file differs from the range. */
function Differences({ file, range }: { file: Download; range: Period }) {
  const notes = [
    file.start - range.start >= second && `It starts with the first footage, at ${timeText(file.start)}.`,
    range.end - file.end >= second && `It ends with the last footage, at ${timeText(file.end)}.`,
    file.length - file.recorded >= second &&
      `${lengthText(file.recorded)} of it is footage; the picture stands still in gaps.`,
    lengthOf(file) - file.length >= second && "A gap of over an hour is shortened to one.",
  ].filter(Boolean);
  if (notes.length === 0) return null;
  return (
    <p class="hint left-out">
      The download lasts {lengthText(file.length)}. {notes.join(" ")}
    </p>
  );
}

interface Props {
  camera: string;
  range: Period;
  /** Where the playhead is. */
  time: number;
  /** The star that has just this range. */
  star?: Star;
  onChange: (range: Period | null) => void;
  onStarsChanged: () => void;
  /** The range has been deleted, so what is on show is out of date. */
  onDeleted?: () => void;
}

/** What can be done with the selected range. */
export function RangeBar({ camera, range, time, star, onChange, onStarsChanged, onDeleted }: Props) {
  const { busy, error: lastError, run: start } = useAction();
  // A refusal is about the range as it was.
  const [tried, setTried] = useState(range);
  const error = tried === range ? lastError : null;
  function run(action: () => Promise<void>) {
    setTried(range);
    start(action);
  }
  const { admin } = useRights();
  const [dialog, setDialog] = useState<Star | "new" | null>(null);
  const element = useRef<HTMLDivElement>(null);
  // On a phone it would appear below the screen. A star that was chosen is to be watched first.
  const starred = star !== undefined;
  useEffect(() => {
    if (!starred) element.current?.scrollIntoView({ block: "nearest" });
  }, [error, starred]);
  const closing = { onChanged: onStarsChanged, onClose: () => setDialog(null) };
  const length = lengthOf(range);
  const coverage = useCoverage(camera, range);
  const file = coverage && downloadOf(coverage.spans);
  const away = coverage && outOfReachText(coverage, range);
  const text = (edge: number) => (contains(dayAround(time), edge) ? timeText : momentText)(edge);
  const startHere = () => onChange({ start: time, end: range.end - time >= second ? range.end : time + length });
  const endHere = () => onChange({ start: time - range.start >= second ? range.start : time - length, end: time });

  async function download(format: "mp4" | "vtt") {
    // Just the footage whose length is on show, though more may have been recorded since.
    const found = (file && coverage) ?? (await fetchCoverage(camera, range));
    const wanted = downloadOf(found.spans);
    if (!wanted) {
      const where = outOfReachText(found, range);
      const reason = where ? `All of this range's footage is ${where}.` : "This range has no footage. Move its ends.";
      throw new ApiError(reason, 404);
    }
    if (format === "mp4") await checkClip(camera, wanted);
    saveUrl(clipUrl(camera, wanted, format, true), `${camera}.${format}`);
  }

  async function offerStar() {
    const { spans, outOfReach } = await fetchCoverage(camera, range);
    if (spans.length + outOfReach.length > 0) setDialog("new");
    else throw new ApiError("This range has no footage for a star to keep. Move its ends.", 404);
  }

  function clearDeleted() {
    onChange(null);
    onDeleted?.();
  }

  return (
    <div ref={element} class="range-bar" role="group" aria-label="Selected range">
      <p>
        {text(range.start)} – {text(range.end)}{" "}
        <span class="hint">{file ? lengthText(file.length) : coverage && !away && "No footage"}</span>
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
            onClick={() => run(() => download(format))}
          >
            <Icon name="download" />
            {format === "mp4" ? "MP4" : "Captions"}
          </button>
        ))}
        {admin && (
          <button
            type="button"
            class={star ? "button has-star" : "button"}
            onClick={() => (star ? setDialog(star) : run(offerStar))}
          >
            <Icon name="star" />
            {star ? "Unstar" : "Star"}
          </button>
        )}
      </div>
      <EvidenceButtons camera={camera} range={range} run={run} onDeleted={clearDeleted}>
        <IconButton icon="close" label="Clear the range" onClick={() => onChange(null)} />
      </EvidenceButtons>
      {file && <Differences file={file} range={range} />}
      {away && !error && <p class="hint left-out">A download leaves out what is {away}.</p>}
      <ErrorText error={error} />
      {dialog === "new" && <StarDialog camera={camera} range={range} {...closing} />}
      {dialog && dialog !== "new" && <UnstarDialog star={dialog} {...closing} />}
    </div>
  );
}

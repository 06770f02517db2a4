import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import type { Survey } from "../../api/history.ts";
import { capitalise } from "../../events/wording.ts";
import { clamp, contains, hour, isRepeated, lengthOf, minute, type Period, second } from "../../time/period.ts";
import { minuteText, timeText } from "../../time/wording.ts";
import { useSize } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { DayStrip } from "./day-strip.tsx";
import { absenceAt, outOfReachText } from "./footage.ts";
import { arrowStep, jumpTarget } from "./keys.ts";
import { activityNames, Lanes } from "./lanes.tsx";
import { previewQueue, useFrame } from "./use-frame.ts";
import { useGestures } from "./use-gestures.ts";
import { fractionOf, stepFor, ticksOf, type Zoom, zoomTo } from "./view.ts";

const tickPixels = 84;
const zonedTickPixels = 120;
const previewWidth = 320;
const zoomFactor = 3;

function Ruler({ day, view, width }: { day: Period; view: Period; width: number }) {
  // In the hour that comes twice, the times name their zone.
  const wide = [view.start, ...ticksOf(day, view, hour / 2)].some(isRepeated);
  const step = stepFor(view, width / (wide ? zonedTickPixels : tickPixels));
  return (
    <div class="ruler">
      {ticksOf(day, view, step).map((tick) => (
        <span key={tick} style={{ left: `${100 * fractionOf(view, tick)}%` }}>
          {(step < minute ? timeText : minuteText)(tick)}
        </span>
      ))}
    </div>
  );
}

function Preview({ survey, view, time }: { survey: Survey; view: Period; time: number }) {
  const absence = absenceAt(survey, time);
  const picture = useFrame(previewQueue, survey.camera, absence === null ? time : null, previewWidth);
  return (
    <div class="preview" style={{ "--at": `${100 * fractionOf(view, time)}%` }} aria-hidden="true">
      {picture && <img src={picture} alt="" />}
      {timeText(time)}
      {absence && <span>{capitalise(absence)}</span>}
    </div>
  );
}

interface Props {
  day: Period;
  view: Period;
  whole: Survey | null;
  inView: Survey | null;
  stars: Period[];
  /** Where the playhead is. */
  time: number;
  onZoom: (zoom: Zoom) => void;
  /** The playhead is being moved, or with null, no longer is. */
  onScrub: (time: number | null) => void;
  onSeek: (time: number) => void;
  onTogglePlay: () => void;
  /** Drawn over the lanes. */
  children: ComponentChildren;
}

export function Timeline(props: Props) {
  const { day, view, whole, inView, stars, time, onZoom, onScrub, onSeek, onTogglePlay, children } = props;
  const track = useRef<HTMLDivElement>(null);
  const { width } = useSize(track);
  const helpId = useId();
  const [hover, onHover] = useState<number | null>(null);
  const gestures = useGestures({ day, view, onZoom, onHover, onScrub, onSeek });
  /** Where held keys have moved the playhead. Footage is loaded only once they are let go. */
  const keyed = useRef<number | null>(null);

  const away = inView && outOfReachText(inView, view);

  function zoomBy(factor: number) {
    const about = contains(view, time) ? time : (view.start + view.end) / 2;
    onZoom(zoomTo(day, lengthOf(view) * factor, about, 0.5));
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, altKey, ctrlKey, metaKey } = event;
    if (altKey || ctrlKey || metaKey) return;
    const from = keyed.current ?? time;
    const step = arrowStep(event, view);
    const target = step === 0 ? jumpTarget(key, from, whole, inView) : from + step;
    if (target !== undefined) {
      keyed.current = clamp(target, day.start, day.end - 1);
      if (event.repeat) onScrub(keyed.current);
      if (!contains(view, keyed.current)) onZoom(zoomTo(day, lengthOf(view), keyed.current, 0.5));
    } else if (key === "+" || key === "=") zoomBy(1 / zoomFactor);
    else if (key === "-") zoomBy(zoomFactor);
    else if (key === " ") onTogglePlay();
    else return;
    event.preventDefault();
  }

  function onKeysReleased() {
    if (keyed.current === null) return;
    onSeek(keyed.current);
    onScrub(null);
    keyed.current = null;
  }

  return (
    <div class="timeline">
      <div class="lane-names" aria-hidden="true">
        {["Footage", ...Object.values(activityNames)].map((name) => (
          <span key={name}>{name}</span>
        ))}
      </div>
      <div class="track" ref={track}>
        <div
          class="lanes"
          role="slider"
          tabIndex={0}
          aria-label="Timeline"
          aria-describedby={helpId}
          aria-busy={!inView}
          aria-valuemin={0}
          aria-valuemax={lengthOf(day) / second}
          aria-valuenow={Math.floor((time - day.start) / second)}
          aria-valuetext={timeText(time)}
          onKeyDown={onKeyDown}
          onKeyUp={onKeysReleased}
          onBlur={onKeysReleased}
          {...gestures}
        >
          <Ruler day={day} view={view} width={width} />
          <Lanes view={view} width={width} survey={inView} stars={stars} />
        </div>
        {children}
        {contains(view, time) && <div class="playhead" style={{ left: `${100 * fractionOf(view, time)}%` }} />}
        {hover !== null && inView && <Preview survey={inView} view={view} time={hover} />}
      </div>
      <div class="zoom">
        <IconButton icon="subtract" label="Zoom out" onClick={() => zoomBy(zoomFactor)} />
        <IconButton icon="add" label="Zoom in" onClick={() => zoomBy(1 / zoomFactor)} />
      </div>
      <DayStrip day={day} view={view} width={width} coverage={whole} onZoom={onZoom} />
      {away && <p class="out-of-reach-key">{capitalise(away)}</p>}
      <p id={helpId} class="unseen">
        Arrows move, Page Up and Page Down go to activity, plus and minus zoom, and Space plays.
      </p>
    </div>
  );
}

import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clipUrl, fetchCoverage } from "../../api/history.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { capitalise } from "../../events/wording.ts";
import { contains, minute, type Period, second } from "../../time/period.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { absenceAt } from "./footage.ts";
import { correction } from "./in-step.ts";
import type { PlaybackState } from "./playback.ts";

const stretchMs = 10 * minute;
const retryMs = 10 * second;

/** The clip that holds a moment, or why there is none. The clip stays the same while its footage grows. */
function useClip(camera: string, time: number): { clip: Period | null; absence: string | null } {
  const start = time - (time % stretchMs);
  const load = useCallback(() => fetchCoverage(camera, { start, end: start + stretchMs }), [camera, start]);
  const { value, error } = useFetched(load, start + stretchMs > Date.now() - minute ? 2 * second : minute);
  const held = useRef<Period | null>(null);
  const span = value?.spans.find((each) => contains(each, time));
  if (!span || !held.current || !contains(held.current, time)) held.current = span ?? null;
  return { clip: held.current, absence: value ? absenceAt(value, time) : (error?.message ?? null) };
}

interface Props {
  camera: string;
  /** Of the camera that leads. */
  state: PlaybackState;
  speed: number;
  onLead: () => void;
  onRemove: () => void;
}

/** Another camera's silent picture, which follows the player's clock. */
export function Companion({ camera, state: { time, playing, phase }, speed, onLead, onRemove }: Props) {
  const video = useRef<HTMLVideoElement>(null);
  const { clip, absence } = useClip(camera, time);
  const src = clip && clipUrl(camera, clip, "mp4");
  const [failed, setFailed] = useState<string | null>(null);
  const running = playing && (phase.name === "ready" || phase.name === "beside");

  function follow() {
    const element = video.current;
    if (!element || !clip || element.readyState < element.HAVE_METADATA) return;
    if (element.videoWidth === 0) setFailed(src);
    if (!running) element.pause();
    if (element.seeking) return;
    const position = (time - clip.start) / second;
    const rate = correction(element.currentTime - position, running ? speed : 0);
    if (rate === null) element.currentTime = position;
    else if (running) {
      element.playbackRate = rate;
      // To play a video that has ended would start it again. A rejection comes of a pause or a new clip.
      if (element.paused && !element.ended) element.play().catch(() => undefined);
    }
  }
  useLayoutEffect(follow);

  useEffect(() => {
    if (failed === null) return;
    const timer = setTimeout(() => setFailed(null), retryMs);
    return () => clearTimeout(timer);
  }, [failed]);

  const note = src === null ? capitalise(absence ?? "loading") : src === failed ? "This footage does not play here" : null;
  return (
    <div class="stage companion" role="group" aria-label={camera} data-start={clip?.start}>
      {src === null || note !== null ? (
        <p class="companion-note">{note}</p>
      ) : (
        <video
          ref={video}
          src={src}
          muted
          playsInline
          preload="auto"
          onLoadedMetadata={follow}
          onSeeked={() => !running && follow()}
          onError={() => setFailed(src)}
        />
      )}
      <div class="stage-name">
        <button type="button" title="Show its timeline, and play its sound" onClick={onLead}>
          <bdi>{camera}</bdi>
        </button>
        <IconButton icon="close" label={`Stop playing ${camera}`} onClick={onRemove} />
      </div>
    </div>
  );
}

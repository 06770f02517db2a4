import { useMemo, useRef, useState } from "preact/hooks";
import { fetchStars } from "../../api/history.ts";
import type { Camera, Star } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { type HistoryRoute, href, meantName } from "../../route.ts";
import { DayPicker } from "../../time/day-picker.tsx";
import { dayAround, lengthOf, minute, parsePeriod, type Period, second } from "../../time/period.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { MomentBar } from "./moment-bar.tsx";
import { Player } from "./player.tsx";
import { RangeBar } from "./range-bar.tsx";
import { RangeHandles } from "./range-handles.tsx";
import { RemovedCameraBar } from "./removed-camera.tsx";
import { SidePanel } from "./side-panel.tsx";
import { StarList } from "./star-list.tsx";
import { Timeline } from "./timeline.tsx";
import { usePlayback } from "./use-playback.ts";
import { useSurveys } from "./use-surveys.ts";
import { useZoom } from "./use-zoom.ts";
import { zoomTo } from "./view.ts";

const linkedViewMs = 30 * minute;
const newRangeMs = 30 * second;
/** A range is shown in a view this many times as long, where its handles can be told apart. */
const viewPerRange = 10;

const periodOf = ({ from, to }: Star) => parsePeriod(from, to);

interface Props {
  server: Server;
  cameras: Camera[];
  route: HistoryRoute;
}

function CameraHistory({ server, cameras, route, firstCamera }: Props & { firstCamera: string }) {
  const [playback, state] = usePlayback(server, route, firstCamera);
  const { camera, time, playing } = state;
  const midnight = dayAround(time).start;
  const day = useMemo(() => dayAround(midnight), [midnight]);
  const [view, setZoom] = useZoom(day, state, route.at === null ? Infinity : linkedViewMs);
  const { whole, inView, error, reload } = useSurveys(camera, day, view);
  const coverage = inView ?? { spans: [], outOfReach: [] };
  const [scrub, setScrub] = useState<number | null>(null);
  const current = cameras.find(({ id }) => id === camera);
  const removed = server.removed.find(({ id }) => id === camera);

  const [selection, setSelection] = useState<{ camera: string; range: Period } | null>(null);
  const range = selection?.camera === camera ? selection.range : null;
  const setRange = (changed: Period | null) => setSelection(changed && { camera, range: changed });

  const stars = useFetched(fetchStars, minute);
  const ownStars = useMemo(() => stars.value?.filter((star) => star.camera === camera) ?? [], [stars.value, camera]);
  const starred = useMemo(() => ownStars.map(periodOf), [ownStars]);
  const selectedStar = ownStars[starred.findIndex(({ start, end }) => start === range?.start && end === range.end)];

  function select(owner: string, chosen: Period) {
    setSelection({ camera: owner, range: chosen });
    setZoom(zoomTo(day, viewPerRange * lengthOf(chosen), (chosen.start + chosen.end) / 2, 0.5));
  }

  function changeDay(chosen: Period) {
    setSelection(null);
    playback.goToDay(camera, chosen);
  }

  function showWhatIsLeft() {
    playback.reload();
    reload();
  }

  return (
    <main class="live history">
      <section class="wall" aria-label="Footage">
        <div class="toolbar">
          <h1>History</h1>
          <select aria-label="Camera" value={camera} onChange={(event) => playback.go(event.currentTarget.value, time)}>
            {cameraOptions(server, [camera]).map(([id, text]) => (
              <option key={id} value={id}>
                {text}
              </option>
            ))}
          </select>
          <DayPicker day={day} onChange={changeDay} />
          <button
            type="button"
            class="button"
            title="Select range"
            onClick={() => select(camera, { start: time - newRangeMs / 2, end: time + newRangeMs / 2 })}
          >
            <Icon name="range" />
            <span class="roomy-only">Select range</span>
          </button>
        </div>
        {removed && <RemovedCameraBar key={camera} camera={removed} onDeleted={showWhatIsLeft} />}
        {!current && !removed && (
          <p class="hint" role="status">
            No camera is named “{camera}”. Choose one from the list.
          </p>
        )}
        <Player playback={playback} state={state} cameras={cameras} scrub={scrub} coverage={coverage} />
        <Timeline
          day={day}
          view={view}
          whole={whole}
          inView={inView}
          stars={starred}
          time={scrub ?? time}
          onZoom={setZoom}
          onScrub={setScrub}
          onSeek={(chosen) => playback.go(camera, chosen)}
          onTogglePlay={() => playback.setPlaying(!playing)}
        >
          {range && <RangeHandles view={view} range={range} onChange={setRange} onScrub={setScrub} />}
        </Timeline>
        <ErrorText error={error} />
        {range && (
          <RangeBar
            camera={camera}
            range={range}
            time={time}
            star={selectedStar}
            onChange={setRange}
            onStarsChanged={stars.reload}
            onDeleted={showWhatIsLeft}
          />
        )}
        <MomentBar server={server} playback={playback} state={state} />
      </section>
      <SidePanel server={server} camera={camera} day={day} range={range}>
        <StarList
          stars={stars.value}
          error={stars.error}
          selected={selectedStar}
          onSelect={(star) => select(star.camera, periodOf(star))}
          onChanged={stars.reload}
        />
      </SidePanel>
    </main>
  );
}

/** To play some other moment would pass it off as the one that was meant. */
function UnreadableLink({ route: { camera, unreadable } }: { route: HistoryRoute }) {
  return (
    <main>
      <Notice icon="warning" title="The time in this link cannot be read">
        <p>
          It says “<bdi>{unreadable}</bdi>”, and a time looks like 2026-01-02T03:04:05Z. Check that the whole link was
          copied.
        </p>
        <a class="button" href={href({ page: "history", camera, at: null })}>
          Show the newest footage
        </a>
      </Notice>
    </main>
  );
}

export function HistoryPage({ server, cameras, route: given }: Props) {
  const known = [...cameras, ...server.removed].map(({ id }) => id);
  // Only a new address may move the player, so a change of the cameras must not make a new route.
  const latest = useRef(known);
  latest.current = known;
  const route = useMemo(() => ({ ...given, camera: given.camera && meantName(given.camera, latest.current) }), [given]);
  if (route.unreadable !== undefined) return <UnreadableLink route={route} />;
  const recorded = cameras.find(({ recorder, sound_only }) => recorder.mode !== "manual" && !sound_only);
  const firstCamera = route.camera ?? recorded?.id ?? known[0];
  if (firstCamera !== undefined) {
    return <CameraHistory server={server} cameras={cameras} route={route} firstCamera={firstCamera} />;
  }
  return (
    <main>
      <Notice icon="history" title="No history yet">
        <p>Add a camera. Its recordings, events and speech then appear here.</p>
        <a class="button" href={href({ page: "cameras" })}>
          Go to the cameras
        </a>
      </Notice>
    </main>
  );
}

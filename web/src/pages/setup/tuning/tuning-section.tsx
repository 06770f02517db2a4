import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { setup } from "../../../api/setup.ts";
import { useFetched } from "../../../api/use-fetched.ts";
import type { Server } from "../../../api/use-server.ts";
import { Screen, stateOf } from "../../../cameras/screen.tsx";
import { noLayers } from "../../../overlay/layers.ts";
import { useBrowserValue } from "../../../ui/hooks.ts";
import { Notice } from "../../../ui/notice.tsx";
import { loadStored, store } from "../../../ui/storage.ts";
import type { Frame } from "../../../video/player.ts";
import type { Editor } from "../editor.ts";
import { type Mark, type Marks, marks, paintFindings, paintMask } from "./paint.ts";
import { SettingsCards } from "./settings-cards.tsx";
import { TrackList } from "./track-list.tsx";
import { useInsights } from "./use-insights.ts";

const layers = { ...noLayers, zones: true, lines: true };
const storageKey = "watchword.tuning";
const allMarks: Marks = { motion: true, region: true, sweep: true, detections: true, tracks: true };
/** A model's labels are known only once it has loaded. */
const refreshMs = 10_000;

const tabHidden = () => document.hidden;

function MarkToggles({ shown, onChange }: { shown: Marks; onChange: (shown: Marks) => void }) {
  return (
    <div class="toggles marks" role="group" aria-label="Drawn on the picture">
      {(Object.keys(marks) as Mark[]).map((mark) => (
        <button
          key={mark}
          type="button"
          aria-pressed={shown[mark]}
          onClick={() => onChange({ ...shown, [mark]: !shown[mark] })}
        >
          <span class="swatch" style={{ "--colour": marks[mark].colour }} />
          {marks[mark].name}
        </button>
      ))}
    </div>
  );
}

export function TuningSection({ server, editor }: { server: Server; editor: Editor }) {
  const { camera, saved } = editor;
  const online = stateOf(server, camera) === "online";
  const hidden = useBrowserValue(document, "visibilitychange", tabHidden);
  const insights = useInsights(camera.id, online && !hidden);
  const { last: tuning, error } = useFetched(
    useCallback(() => setup.tuning(saved.id), [saved]),
    refreshMs,
  );
  const [shown, setShown] = useState(() => loadStored(storageKey, allMarks));
  const mask = useRef<HTMLCanvasElement>(null);
  const findings = useRef<HTMLCanvasElement>(null);
  useEffect(() => store(storageKey, shown), [shown]);

  function paint({ time }: Frame) {
    if (!mask.current || !findings.current) return;
    const insight = insights.at(time);
    const settings = { motionMasks: camera.motion?.masks ?? [], minArea: tuning?.effective.motion.min_area ?? 0 };
    paintMask(mask.current, shown.motion ? insight?.mask : null);
    paintFindings(findings.current, { insight, ...settings }, shown);
  }

  return (
    <>
      <div class="bench tuning">
        <div class="bench-picture">
          <Screen server={server} camera={camera} layers={layers} onFrame={paint}>
            {online && <canvas ref={mask} class="motion-mask" aria-hidden="true" />}
            {online && <canvas ref={findings} class="findings-layer" aria-hidden="true" />}
          </Screen>
        </div>
        <MarkToggles shown={shown} onChange={setShown} />
        <TrackList insights={insights} online={online} />
      </div>
      <div class="panel">
        {tuning ? (
          <SettingsCards editor={editor} tuning={tuning} stats={server.stats} />
        ) : error ? (
          <Notice icon="warning" title="The settings did not load">
            <p>{error.message}</p>
            <p>This page keeps trying.</p>
          </Notice>
        ) : (
          <Notice title="Loading the settings" />
        )}
      </div>
    </>
  );
}

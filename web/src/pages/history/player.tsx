import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clipUrl, type Coverage } from "../../api/history.ts";
import type { Camera } from "../../api/types.ts";
import { capitalise } from "../../events/wording.ts";
import { lengthOf, rfc3339, second } from "../../time/period.ts";
import { timeText } from "../../time/wording.ts";
import { useBrowserValue } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { timeSpan } from "../../ui/wording.ts";
import { Companion } from "./companion.tsx";
import { absenceAt } from "./footage.ts";
import type { Playback, PlaybackState } from "./playback.ts";
import { PlayerNotice } from "./player-notice.tsx";
import { previewQueue, useFrame } from "./use-frame.ts";

const speeds = [0.25, 0.5, 1, 2, 4, 8, 16];
const skipMs = 10 * second;
const stillWidth = 960;
const skipNoteMs = 4 * second;

function useCaptionTrack(video: HTMLVideoElement, src: string | null) {
  useLayoutEffect(() => {
    if (src === null) return;
    const element = Object.assign(document.createElement("track"), { kind: "captions", label: "Speech", src });
    video.append(element);
    element.track.mode = "showing";
    return () => {
      element.track.mode = "disabled";
      element.remove();
    };
  }, [video, src]);
}

interface Props {
  playback: Playback;
  state: PlaybackState;
  cameras: Camera[];
  /** The moment that the playhead is being dragged over. */
  scrub: number | null;
  /** The footage that can be dragged over. */
  coverage: Coverage;
}

export function Player({ playback, state, cameras, scrub, coverage }: Props) {
  const camera = cameras.find(({ id }) => id === state.camera);
  const { video, backdrop } = playback;
  const { phase, time, playing, clip, skipped, companions } = state;
  const frame = useRef<HTMLDivElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const [captions, setCaptions] = useState(true);
  const [speed, setSpeed] = useState(1);
  const muted = useBrowserValue(
    video,
    "volumechange",
    useCallback(() => video.muted, [video]),
  );

  useLayoutEffect(() => stage.current?.append(backdrop, video), [backdrop, video]);

  // What is loaded was made with the masks as they were.
  const masksOf = (name: string) => JSON.stringify(cameras.find(({ id }) => id === name)?.privacy_masks ?? []);
  const masks = masksOf(state.camera);
  const loadedWith = useRef({ id: state.camera, masks });
  useLayoutEffect(() => {
    const before = loadedWith.current;
    loadedWith.current = { id: state.camera, masks };
    if (before.id === state.camera && before.masks !== masks) playback.reload();
  }, [playback, state.camera, masks]);

  useCaptionTrack(video, clip && captions ? clipUrl(state.camera, clip, "vtt") : null);

  // A scrub's last picture stays until the video has reached it.
  const scrubbed = useRef(false);
  scrubbed.current = scrub !== null || (scrubbed.current && phase.name === "loading");
  const shownTime = scrub ?? time;
  const absence = scrub === null ? null : absenceAt(coverage, scrub);
  const overGap = absence !== null;
  const wantsStill = !overGap && (scrubbed.current || phase.name === "unplayable");
  const still = useFrame(previewQueue, state.camera, wantsStill ? shownTime : null, stillWidth);

  function changeSpeed(changed: number) {
    // The default carries over to the next clip.
    video.defaultPlaybackRate = video.playbackRate = changed;
    setSpeed(changed);
  }

  const togglePlay = () => playback.setPlaying(!playing);
  const toggleFullScreen = () =>
    void (document.fullscreenElement ? document.exitFullscreen() : frame.current?.requestFullscreen());

  return (
    <div class="replay" ref={frame} data-phase={scrub === null ? phase.name : overGap ? "gap" : "scrubbing"}>
      <div class="stages" data-cameras={1 + companions.length}>
        <div class="stage">
          <div class="footage-layers" ref={stage} onClick={togglePlay} />
          {still && <img src={still} alt="" />}
          <div class="stage-notice" role="status">
            {scrub === null && <PlayerNotice playback={playback} state={state} camera={camera} />}
            {overGap && <Notice icon="history" title={capitalise(absence)} />}
            {skipped && phase.name === "ready" && time - skipped.end < skipNoteMs * speed && (
              <p class="skipped">Skipped {timeSpan(Math.round(lengthOf(skipped) / second))} with no footage</p>
            )}
          </div>
          {companions.length > 0 && (
            <div class="stage-name">
              <bdi>{state.camera}</bdi>
            </div>
          )}
        </div>
        {companions.map((id) => (
          <Companion
            key={`${id} ${masksOf(id)}`}
            camera={id}
            state={state}
            speed={speed}
            onLead={() => playback.go(id, time)}
            onRemove={() => playback.setCompanions(companions.filter((other) => other !== id))}
          />
        ))}
      </div>
      <div class="transport">
        <IconButton icon={playing ? "pause" : "play"} label={playing ? "Pause" : "Play"} onClick={togglePlay} />
        <IconButton icon="rewind" label="Back 10 seconds" onClick={() => playback.go(state.camera, time - skipMs)} />
        <IconButton icon="again" label="Forward 10 seconds" onClick={() => playback.go(state.camera, time + skipMs)} />
        <time dateTime={rfc3339(shownTime)}>{timeText(shownTime)}</time>
        <select aria-label="Speed" value={speed} onChange={(event) => changeSpeed(Number(event.currentTarget.value))}>
          {speeds.map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
        </select>
        <IconButton icon="captions" label="Captions" pressed={captions} onClick={() => setCaptions(!captions)} />
        <IconButton
          icon={muted ? "muted" : "sound"}
          label={muted ? "Unmute" : "Mute"}
          onClick={() => (video.muted = !muted)}
        />
        {document.fullscreenEnabled && <IconButton icon="expand" label="Full screen" onClick={toggleFullScreen} />}
      </div>
    </div>
  );
}

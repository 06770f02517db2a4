import { clipUrl } from "../../api/history.ts";
import type { Camera } from "../../api/types.ts";
import { href } from "../../route.ts";
import { contains, dayAround, minute } from "../../time/period.ts";
import { momentText, timeText } from "../../time/wording.ts";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Playback, PlaybackState } from "./playback.ts";

const recordingHints = {
  manual: "This camera records only when asked. To keep more, an admin can change that in its setup.",
  events: "This camera records only around events.",
  continuous: "The camera was not being recorded then, or the footage has been pruned.",
};

interface Props {
  playback: Playback;
  state: PlaybackState;
  /** Missing once the camera has been removed. */
  camera?: Camera;
}

/** Says why there is no video, and what to do about it. */
export function PlayerNotice({ playback, state: { phase, time, camera: id }, camera }: Props) {
  const watchLive = camera && (
    <a class="button" href={href({ page: "camera", id })}>
      Watch live
    </a>
  );
  const jump = (name: string, to: number) => (
    <button type="button" class="button" onClick={() => playback.go(id, to, true)}>
      <Icon name="play" />
      {name}: {(contains(dayAround(time), to) ? timeText : momentText)(to)}
    </button>
  );
  const onwards = (next: number | null) => (next === null ? watchLive : jump("Next footage", next));
  switch (phase.name) {
    case "ready":
      return null;
    case "loading":
      return <Notice title="Loading footage" />;
    case "pending":
    case "gap":
      if (phase.name === "pending" && camera?.sound_only === false && (camera.recorder.active || camera.recorder.mode !== "manual")) {
        return <Notice title="Loading footage" />;
      }
      return (
        <Notice icon="history" title={`No footage at ${timeText(time)}`}>
          {camera && <p>{camera.sound_only ? "This camera sends only sound, which is not recorded." : recordingHints[camera.recorder.mode]}</p>}
          <div class="ways-on">
            {phase.name === "gap" && phase.earlier !== null && jump("Last footage", phase.earlier)}
            {onwards(phase.name === "gap" ? phase.next : null)}
          </div>
        </Notice>
      );
    case "beside":
      return <p class="companion-note">{phase.node === undefined ? "No footage" : `Out of reach on node “${phase.node}”`}</p>;
    case "away":
      return (
        <Notice icon="warning" title="This footage is out of reach">
          <p>It is kept by “{phase.node}”, which does not answer, or whose disk or share is away. It appears here once that is back.</p>
          {onwards(phase.next)}
        </Notice>
      );
    case "end":
      return (
        <Notice icon="history" title="That is the newest footage">
          {camera && <p>Playing carries on when there is more.</p>}
          {watchLive}
        </Notice>
      );
    case "unplayable":
      return (
        <Notice icon="warning" title="This browser cannot play the camera's codec">
          <p>
            No browser plays MJPEG recordings, and only some play H.265. You can still scrub, and download clips for a
            player such as VLC. To play them here, set the camera to H.264.
          </p>
          <a class="button" href={clipUrl(id, { start: time, end: time + minute }, "mp4", true)} download>
            <Icon name="download" />
            Download up to a minute from here
          </a>
        </Notice>
      );
    case "retrying":
      return (
        <Notice title="Waiting for the server">
          <p>{phase.message}</p>
        </Notice>
      );
    case "failed":
      return (
        <Notice icon="warning" title="The footage did not play">
          <p>{phase.message}</p>
          <button type="button" class="button" onClick={() => playback.go(id, time, true)}>
            Try again
          </button>
        </Notice>
      );
  }
}

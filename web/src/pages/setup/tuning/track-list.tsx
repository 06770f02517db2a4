import { useEffect, useState } from "preact/hooks";
import type { ExplainedTrack } from "../../../api/setup.ts";
import { capitalise } from "../../../events/wording.ts";
import { timeText } from "../../../time/wording.ts";
import { Badge, Card } from "../../../ui/card.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { type Insights, type LoggedTrack, movingShare } from "./insights.ts";

/** Slow enough to read. */
const refreshMs = 400;

const verbs = new Map([
  ["object.start", "appeared"],
  ["object.end", "gone"],
  ["zone.enter", "entered"],
  ["zone.exit", "left"],
  ["zone.dwell", "stayed in"],
  ["line.cross", "crossed"],
]);

const raisedText = ({ type, name }: ExplainedTrack["raised"][number]) =>
  `${verbs.get(type) ?? type}${name ? ` “${name}”` : ""}`;

function TrackRow({ track }: { track: LoggedTrack }) {
  const { id, label, score, confirmed, ended, seen, explanation, notes, raised } = track;
  const verdict = confirmed ? "Raised events" : ended ? "Raised nothing" : "Nothing yet";
  return (
    <li data-track={id}>
      <h3>
        #{id} <bdi>{label === "unknown" ? label : `${label} ${Math.round(score * 100)}%`}</bdi>{" "}
        <Badge tone={confirmed ? "good" : "warn"}>{verdict}</Badge>
        <span class="hint">{ended ? `Last seen ${timeText(seen)}` : "In view"}</span>
      </h3>
      <p>{[explanation, ...notes].join(" ")}</p>
      {raised.length > 0 && <p class="hint">{capitalise(raised.map(raisedText).join(", "))}</p>}
    </li>
  );
}

function summaryOf({ newest }: Insights): string {
  if (!newest) return "Waiting for the analysis.";
  if (newest.paused) return "The camera is being steered, so motion and lines are paused.";
  const share = movingShare(newest.mask);
  return share === 0 ? "Nothing moves." : `${(share * 100).toFixed(2)}% of the picture moves.`;
}

export function TrackList({ insights, online }: { insights: Insights; online: boolean }) {
  const [held, setHeld] = useState(false);
  const [{ tracks, summary }, setShown] = useState({ tracks: insights.tracks, summary: summaryOf(insights) });
  useEffect(() => {
    const timer = setInterval(
      () => held || setShown({ tracks: insights.tracks, summary: summaryOf(insights) }),
      refreshMs,
    );
    return () => clearInterval(timer);
  }, [insights, held]);

  return (
    <Card
      title="Why it did or did not raise an event"
      about={online ? summary : "Nothing is analysed until the camera is live. Settings can still be changed."}
      action={
        <button type="button" class="button" onClick={() => setHeld(!held)}>
          {held ? "Resume" : "Hold"}
        </button>
      }
    >
      {tracks.length > 0 ? (
        <ul class="track-list" tabIndex={0} aria-label="Tracks">
          {tracks.map((track) => (
            <TrackRow key={track.id} track={track} />
          ))}
        </ul>
      ) : (
        <Notice icon="activity" title="No tracks yet">
          <p>Walk past the camera. If you do not light up as motion, lower the threshold.</p>
        </Notice>
      )}
    </Card>
  );
}

import { useMemo, useState } from "preact/hooks";
import type { Camera, CameraEvent } from "../api/types.ts";
import { href } from "../route.ts";
import { useRights } from "../session/rights.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Dismiss } from "./dismiss.tsx";
import { isSpoken, momentHref } from "./moment.ts";
import { aroundMatch, dayOf, describe, timeOf } from "./wording.ts";

export function iconOf(event: CameraEvent): IconName {
  if (isSpoken(event)) return "speech";
  return event.type === "camera.offline" ? "warning" : event.type === "camera.online" ? "camera" : "activity";
}

export function Thumbnail({ event }: { event: CameraEvent }) {
  const [failed, setFailed] = useState(false);
  return (
    <span class="thumbnail">
      {event.thumbnail && !failed ? (
        <img loading="lazy" src={event.thumbnail} alt="" onError={() => setFailed(true)} />
      ) : (
        <Icon name={iconOf(event)} />
      )}
    </span>
  );
}

/** The text of a row. */
export function EventSummary({ event }: { event: CameraEvent }) {
  const hit = aroundMatch(event);
  return (
    <>
      {hit ? (
        <span class="what">
          “{hit[0]}
          <mark>{hit[1]}</mark>
          {hit[2]}”
        </span>
      ) : (
        <span class="what">{describe(event)}</span>
      )}
      <span class="where">
        <bdi>
          {event.speaker && `Speaker ${event.speaker} · `}
          {event.camera}
        </bdi>
        <time dateTime={event.match ?? event.time}>{timeOf(event)}</time>
      </span>
    </>
  );
}

export function EventRow({ event, onOpen }: { event: CameraEvent; onOpen: (event: CameraEvent) => void }) {
  // Hundreds of rows would otherwise be rebuilt for each new event and each poll.
  return useMemo(
    () => (
      <li data-event-id={event.id}>
        <button type="button" class="event" onClick={() => onOpen(event)}>
          <Thumbnail event={event} />
          <EventSummary event={event} />
        </button>
        <a class="button quiet" href={momentHref(event)} aria-label="Play this moment" title="Play this moment">
          <Icon name="play" />
        </a>
      </li>
    ),
    [event, onOpen],
  );
}

interface DialogProps {
  event: CameraEvent;
  /** Missing once the camera has been removed. */
  camera?: Camera;
  onClose: () => void;
}

export function EventDialog({ event, camera, onClose }: DialogProps) {
  const { admin } = useRights();
  const facts = {
    Time: `${dayOf(event)}, ${timeOf(event)}`,
    Camera: event.camera,
    Speaker: event.speaker,
    Detail: isSpoken(event) ? undefined : event.text,
    Confidence: event.score ? `${Math.round(event.score * 100)}%` : undefined,
    Track: event.track,
  };
  return (
    <Dialog title={describe(event)} onClose={onClose}>
      {event.thumbnail && <Thumbnail event={event} />}
      <dl class="facts">
        {Object.entries(facts)
          .filter(([, value]) => value !== undefined)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      {admin && camera && <Dismiss key={event.id} event={event} camera={camera} />}
      <div class="actions">
        {camera && (
          <a class="button" href={href({ page: "camera", id: camera.id })} onClick={onClose}>
            Watch this camera
          </a>
        )}
        <a class="button primary" href={momentHref(event)}>
          <Icon name="play" />
          Play this moment
        </a>
      </div>
    </Dialog>
  );
}

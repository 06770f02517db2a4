import { useMemo, useState } from "preact/hooks";
import type { Camera, CameraEvent } from "../api/types.ts";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { dayOf, describe, timeOf } from "./wording.ts";

function Thumbnail({ event }: { event: CameraEvent }) {
  const [failed, setFailed] = useState(false);
  const icon = event.type === "camera.offline" ? "warning" : event.type === "camera.online" ? "camera" : "activity";
  return (
    <span class="thumbnail">
      {event.thumbnail && !failed ? (
        <img loading="lazy" src={event.thumbnail} alt="" onError={() => setFailed(true)} />
      ) : (
        <Icon name={icon} />
      )}
    </span>
  );
}

interface Props {
  event: CameraEvent;
  /** Missing once the camera has been removed. */
  camera?: Camera;
}

export function EventRow({ event, camera, onOpen }: Props & { onOpen: (event: CameraEvent) => void }) {
  // Hundreds of rows would otherwise be rebuilt for each new event and each poll.
  return useMemo(
    () => (
      <li data-event-id={event.id}>
        <button type="button" class="event" onClick={() => onOpen(event)}>
          <Thumbnail event={event} />
          <span class="what">{describe(event, camera)}</span>
          <span class="where">
            <bdi>{event.camera}</bdi>
            <time dateTime={event.time}>{timeOf(event)}</time>
          </span>
        </button>
      </li>
    ),
    [event, camera, onOpen],
  );
}

export function EventDialog({ event, camera, onClose }: Props & { onClose: () => void }) {
  const facts = {
    Time: `${dayOf(event)}, ${timeOf(event)}`,
    Camera: event.camera,
    Detail: event.text,
    Confidence: event.score ? `${Math.round(event.score * 100)}%` : undefined,
    Track: event.track,
  };
  return (
    <Dialog title={describe(event, camera)} onClose={onClose}>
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
      {camera && (
        <div class="actions">
          <a class="button" href={href({ page: "camera", id: camera.id })} onClick={onClose}>
            Watch this camera
          </a>
        </div>
      )}
    </Dialog>
  );
}

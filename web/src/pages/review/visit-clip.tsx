import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { asApiError } from "../../api/client.ts";
import type { Visit } from "../../api/types.ts";
import { urlOf } from "../../api/urls.ts";
import { visits } from "../../api/visits.ts";
import { href } from "../../route.ts";
import { second } from "../../time/period.ts";
import { pictureUrl } from "./visit-card.tsx";

const retryMs = 3 * second;

/** One request for the clip. That of a visit which lasts ends where the visit was then. */
interface Take {
  number: number;
  partial: boolean;
  /** In seconds. */
  from: number;
}

type Hitch = { name: "absent" | "unplayable" | "caught up" } | { name: "failed"; message: string };

/** Until the page has been touched, as after following a notification, only silent video may start. */
function start(video: HTMLVideoElement) {
  video.play().catch((error: unknown) => {
    if (!(error instanceof DOMException) || error.name !== "NotAllowedError" || video.muted) return;
    video.muted = true;
    start(video);
  });
}

function hitchText(hitch: Hitch, lasts: boolean, soundOnly: boolean): string {
  switch (hitch.name) {
    case "absent":
      if (soundOnly) return "This camera sends only sound, which is not recorded.";
      return lasts
        ? "This visit is going on, and has no footage yet."
        : "This visit has no footage. It was not recorded, or has been deleted.";
    case "unplayable":
      return "This browser cannot play the clip. Download it for a player such as VLC.";
    case "caught up":
      return lasts ? "This visit is still going on." : "The visit went on after this.";
    case "failed":
      return `The clip did not play. ${hitch.message}`;
  }
}

interface Props {
  visit: Visit;
  soundOnly: boolean;
  video: RefObject<HTMLVideoElement | null>;
  onAbsent: (absent: boolean) => void;
}

/** A visit's clip with its captions, or else its picture and the reason. */
export function VisitClip({ visit, soundOnly, video, onAbsent }: Props) {
  const lasts = visit.end === null;
  const [take, setTake] = useState<Take>({ number: 0, partial: lasts, from: 0 });
  const [loaded, setLoaded] = useState<Take | null>(null);
  const [hitch, setHitch] = useState<Hitch | null>(null);
  const absent = hitch?.name === "absent";
  const broken = hitch !== null && hitch.name !== "caught up";

  function playOn() {
    setTake({ number: take.number + 1, partial: lasts, from: video.current?.currentTime ?? 0 });
    setHitch(null);
  }

  /** A video reports a refusal by the server as it does an unknown codec, so the server is asked. */
  function explain() {
    const lost = video.current?.error?.code === MediaError.MEDIA_ERR_NETWORK;
    visits.checkClip(visit.id).then(
      () => {
        if (lost) setHitch({ name: "failed", message: "The connection was lost." });
        // Its first footage may have come between the two requests.
        else if (take.partial && take.number === 0) playOn();
        else setHitch({ name: "unplayable" });
      },
      (error: unknown) => {
        const { status, message } = asApiError(error);
        setHitch(status === 404 ? { name: "absent" } : { name: "failed", message });
      },
    );
  }

  function begin({ currentTarget }: { currentTarget: HTMLVideoElement }) {
    // Where a browser knows only the sound's codec, it plays that and reports no error.
    if (currentTarget.videoWidth === 0) {
      setHitch({ name: "unplayable" });
      return;
    }
    if (take.from > 0) currentTarget.currentTime = take.from;
    setLoaded(take);
    start(currentTarget);
  }

  useEffect(() => onAbsent(absent), [absent, onAbsent]);

  useEffect(() => {
    if (!absent || !take.partial) return;
    const retry = () => {
      setTake(({ number }) => ({ number: number + 1, partial: lasts, from: 0 }));
      setHitch(null);
    };
    const ask = () => void visits.checkClip(visit.id).then(retry, () => undefined);
    const timer = (lasts ? setInterval : setTimeout)(ask, retryMs);
    return () => clearInterval(timer);
  }, [absent, take.partial, lasts, visit.id]);

  const version = take.partial || take.number > 0 ? `?r=${take.number}` : "";
  return (
    <div class="visit-stage" data-hitch={hitch?.name}>
      {broken ? (
        <img src={pictureUrl(visit)} alt="" onError={({ currentTarget }) => (currentTarget.hidden = true)} />
      ) : (
        <video
          ref={video}
          src={visit.clip + version}
          poster={pictureUrl(visit)}
          controls
          playsInline
          preload="auto"
          onLoadedMetadata={begin}
          onError={explain}
          onPlay={() => setHitch(null)}
          onEnded={() => take.partial && setHitch({ name: "caught up" })}
        >
          {/* The server times the captions by the clip that it last made, so they are asked for after it. */}
          {loaded === take && (
            <track
              key={take.number}
              ref={(element) => {
                if (element?.track.mode === "disabled" && element.readyState === element.NONE) element.track.mode = "showing";
              }}
              kind="captions"
              label="Speech"
              src={urlOf("/api/v1/visits/{id}/clip.vtt", { path: { id: visit.id } }) + version}
            />
          )}
        </video>
      )}
      {hitch && (
        <div class="visit-hitch" role="status">
          <p>{hitchText(hitch, lasts, soundOnly)}</p>
          {(hitch.name === "caught up" || hitch.name === "failed") && (
            <button type="button" class="button" onClick={playOn}>
              {hitch.name === "failed" ? "Try again" : "Play on"}
            </button>
          )}
          {lasts && (
            <a class="button" href={href({ page: "camera", id: visit.camera })}>
              Watch live
            </a>
          )}
        </div>
      )}
    </div>
  );
}

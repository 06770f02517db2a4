import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../../api/client.ts";
import { urlOf } from "../../api/urls.ts";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { type ReviewedVisit, visits } from "../../api/visits.ts";
import { capitalise } from "../../events/wording.ts";
import { changesHref, href } from "../../route.ts";
import { second } from "../../time/period.ts";
import { nearMomentText } from "../../time/wording.ts";
import { CopyLink } from "../../ui/copy-link.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { anything, reviewHref } from "./filter.ts";
import { stepOf } from "./keys.ts";
import { revised } from "./listing.ts";
import { VisitClip } from "./visit-clip.tsx";
import { VisitSaid } from "./visit-said.tsx";
import { happening } from "./wording.ts";

/** History starts this early, to show the visitor coming. */
const leadMs = 3 * second;

function VisitActions({ visit, recorded }: { visit: ReviewedVisit; recorded: boolean }) {
  const start = Date.parse(visit.start);
  const [track] = visit.tracks;
  return (
    <div class="visit-actions">
      <a class="button" href={href({ page: "history", camera: visit.camera, at: start - leadMs })}>
        <Icon name="history" />
        Open in History
      </a>
      {recorded && (
        <a class="button" href={`${visit.clip}?download=1`} download>
          <Icon name="download" />
          Download
        </a>
      )}
      {recorded && (
        <a class="button" href={urlOf("/api/v1/visits/{id}/picture.jpg", { path: { id: visit.id }, query: { full: true } })} target="_blank" rel="noreferrer">
          <Icon name="camera" />
          Full-size picture
        </a>
      )}
      <CopyLink to={reviewHref(anything, visit.id)} />
      {recorded && (
        <a class="button" href={changesHref(visit.camera, start)}>
          <Icon name="spot" />
          Who took this?
        </a>
      )}
      {/* A track is described once it has ended. */}
      {track !== undefined && visit.end !== null && (
        <a class="button" href={href({ page: "search", query: `similar_to=${track}` })}>
          <Icon name="search" />
          Find similar
        </a>
      )}
    </div>
  );
}

/** The visit as its card has it, or as the server has it, whichever is newer. A link may name one that has no card. */
function useVisit({ feed }: Server, id: number, listed: ReviewedVisit | undefined) {
  const load = useCallback(() => visits.one(id), [id]);
  const { value, error, reload } = useFetched(load, 15 * second);
  useEffect(() => feed.onVisit((news) => news.id === id && reload()), [feed, id, reload]);
  if (error?.status === 404) return { visit: null, error };
  return { visit: listed && value ? revised(listed, value) : (listed ?? value), error };
}

interface Props {
  server: Server;
  id: number;
  listed: ReviewedVisit | undefined;
  /** The visits before and after it on the page. */
  neighbours: [previous: number | undefined, next: number | undefined];
  onGo: (id: number) => void;
  onSeen: (ids: number[]) => void;
  onClose: () => void;
}

export function VisitPlayer({ server, id, listed, neighbours: [previous, next], onGo, onSeen, onClose }: Props) {
  const { visit, error } = useVisit(server, id, listed);
  const body = useRef<HTMLDivElement>(null);
  const video = useRef<HTMLVideoElement>(null);
  const [absent, setAbsent] = useState(false);
  const [markError, setMarkError] = useState<ApiError | null>(null);
  const unseen = visit?.seen === false ? visit.severity : null;

  useEffect(() => {
    setMarkError(null);
    if (unseen === null) return;
    visits.markSeen([id]).then(
      () => onSeen([id]),
      (failure: unknown) => setMarkError(asApiError(failure)),
    );
  }, [id, unseen, onSeen]);

  const go = (to: number | undefined) => to !== undefined && onGo(to);

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      // The video's own controls seek with the arrows.
      const step = event.target === video.current && event.key.startsWith("Arrow") ? 0 : stepOf(event);
      if (step !== 0) go(step < 0 ? previous : next);
      else if (event.key !== " " || event.target !== body.current) return;
      else if (video.current?.paused) video.current.play().catch(() => undefined);
      else video.current?.pause();
      event.preventDefault();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  });

  // What is loaded was made with the masks as they were.
  const camera = server.cameras?.find((each) => each.id === visit?.camera);
  const masks = JSON.stringify(camera?.privacy_masks ?? []);
  return (
    <Dialog title={visit ? `${visit.camera}, ${nearMomentText(Date.parse(visit.start))}` : "Visit"} onClose={onClose}>
      <div class="visit-player" ref={body} tabIndex={-1} autofocus>
        {visit ? (
          <VisitClip key={`${id} ${masks}`} visit={visit} soundOnly={camera?.sound_only ?? false} video={video} onAbsent={setAbsent} />
        ) : error ? (
          <Notice icon="warning" title={error.status === 404 ? "This visit is not there" : "The visit did not load"}>
            <p>{error.status === 404 ? "It has been deleted, or its camera is not one of yours." : error.message}</p>
          </Notice>
        ) : (
          <Notice title="Loading the visit" />
        )}
        <div class="visit-steps">
          <p aria-live="polite">{visit && capitalise(happening(visit))}</p>
          <button type="button" class="button" title="Left arrow" aria-disabled={previous === undefined} onClick={() => go(previous)}>
            <Icon name="back" />
            Previous
          </button>
          <button type="button" class="button" title="Right arrow" aria-disabled={next === undefined} onClick={() => go(next)}>
            Next
            <Icon name="forward" />
          </button>
        </div>
        {visit?.text.trim() && <VisitSaid visit={visit} />}
        <ErrorText error={markError && new Error(`It was not marked as seen. ${markError.message}`)} />
        {visit && <VisitActions visit={visit} recorded={!absent} />}
      </div>
    </Dialog>
  );
}

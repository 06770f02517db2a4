import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Server } from "../../api/use-server.ts";
import { type ReviewedVisit, visits } from "../../api/visits.ts";
import { dayAround, rfc3339 } from "../../time/period.ts";
import { momentText } from "../../time/wording.ts";
import { useAction, useVisible } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { counted } from "../../ui/wording.ts";
import { anything, type Filter, isNarrowed, parseQuery, reviewHref } from "./filter.ts";
import { stepThroughCards } from "./keys.ts";
import { allOf, type Listing } from "./listing.ts";
import { ReviewFilters } from "./review-filters.tsx";
import { useWhenLeftAlone } from "./use-left-alone.ts";
import { useListing } from "./use-listing.ts";
import { VisitCard } from "./visit-card.tsx";
import { VisitPlayer } from "./visit-player.tsx";
import { dayHeading } from "./wording.ts";

const mostCards = 600;

function Days({ visits, card }: { visits: ReviewedVisit[]; card: (visit: ReviewedVisit) => VNode }) {
  const days = Map.groupBy(visits, ({ start }) => dayAround(Date.parse(start)).start);
  return (
    <>
      {[...days].map(([day, ofDay]) => (
        <div key={day}>
          <h3>{dayHeading(day, Date.now())}</h3>
          <ol class="visits">
            {ofDay.map((visit) => (
              <li key={visit.id}>{card(visit)}</li>
            ))}
          </ol>
        </div>
      ))}
    </>
  );
}

interface MoreProps {
  next: Listing["next"];
  /** The player is near the last card. */
  needed: boolean;
  load: () => Promise<void>;
}

/** Loads the next page when it is scrolled to. */
function More({ next, needed, load }: MoreProps) {
  const element = useRef<HTMLDivElement>(null);
  const due = useVisible(element) || needed;
  const { busy, error, run } = useAction();
  const asked = useRef<Listing["next"]>(null);
  useEffect(() => {
    if (!due || busy || asked.current === next) return;
    asked.current = next;
    run(load);
  });
  return (
    <div class="review-more" ref={element}>
      <ErrorText error={error} />
      <button type="button" class="button" aria-disabled={busy} onClick={() => run(load)}>
        Show more
      </button>
    </div>
  );
}

function NoVisits({ filter }: { filter: Filter }) {
  return isNarrowed(filter) ? (
    <Notice icon="search" title="No visit matches">
      <a class="button" href={reviewHref(anything)}>
        Clear the filters
      </a>
    </Notice>
  ) : (
    <Notice icon="inbox" title="No visits yet">
      <p>When someone comes into a camera's view, a card appears here with their picture, clip and words.</p>
    </Notice>
  );
}

export function ReviewPage({ server, query }: { server: Server; query: string }) {
  const { filter: given, visit: open } = parseQuery(query);
  const { camera, label, severity, q, to } = given;
  const filter = useMemo(() => ({ camera, label, severity, q, to }), [camera, label, severity, q, to]);
  const { listing, waiting, error, showLatest, loadMore, noteSeen, regroup } = useListing(server, filter);
  const shown = listing ? allOf(listing) : [];
  const unseen = shown.filter(({ seen }) => !seen);
  const at = shown.findIndex(({ id }) => id === open);
  const page = useRef<HTMLElement>(null);
  const marking = useAction();
  const narrowed = isNarrowed(filter);

  const arrived = waiting.length > 0 && open === null;
  useWhenLeftAlone(page, arrived ? showLatest : null);
  useEffect(() => {
    if (arrived && shown.length === 0) showLatest();
  }, [arrived, shown.length, showLatest]);

  useEffect(() => {
    if (open !== null) return;
    document.addEventListener("keydown", stepThroughCards);
    return () => document.removeEventListener("keydown", stepThroughCards);
  }, [open]);

  // A card adds a step to the browser's history, so that Back closes the player.
  const openedByCard = useRef(false);
  const lastOpen = useRef(open);
  useEffect(() => {
    if (open === null) {
      openedByCard.current = false;
      page.current?.querySelector<HTMLElement>(`[data-visit="${lastOpen.current ?? ""}"]`)?.focus();
    }
    lastOpen.current = open;
  }, [open]);

  function close() {
    // The dialog also reports that it closes when the address has changed already.
    if (parseQuery(location.hash.replace(/^[^?]*/, "")).visit === null) return;
    if (openedByCard.current) history.back();
    else location.replace(reviewHref(filter));
    openedByCard.current = false;
  }

  function showArrivals() {
    showLatest();
    page.current?.scrollTo(0, 0);
    scrollTo(0, 0);
  }

  /** The server's mark covers every camera, so it would also hide what a filter has left out. */
  async function markSeen({ asOf }: Listing) {
    await (narrowed ? visits.markSeen(unseen.map(({ id }) => id)) : visits.markAllSeen(asOf));
    await regroup();
  }

  const card = (visit: ReviewedVisit) => (
    <VisitCard
      visit={visit}
      href={reviewHref(filter, visit.id)}
      covered={open !== null}
      onOpen={() => (openedByCard.current = true)}
    />
  );
  const changeFilter = (change: Partial<Filter>) =>
    location.replace(reviewHref({ ...parseQuery(location.hash.replace(/^[^?]*/, "")).filter, ...change }));
  const onlyNew = listing?.next?.section === "new";

  return (
    <main class="sheets review" ref={page}>
      <header>
        <h1>Review</h1>
        <ReviewFilters server={server} filter={filter} labels={shown.flatMap(({ labels }) => labels)} onChange={changeFilter} />
        <button
          type="button"
          class="button mark-seen"
          aria-disabled={marking.busy}
          disabled={!listing || (unseen.length === 0 && (narrowed || !listing.next))}
          onClick={() => listing && marking.run(() => markSeen(listing))}
        >
          <Icon name="done" />
          {narrowed ? "Mark these as seen" : "Mark all as seen"}
        </button>
      </header>
      <div class="review-arrivals" role="status">
        {arrived && (
          <button type="button" class="button primary" onClick={showArrivals}>
            Show {counted(waiting.length, waiting.every((visit) => visit.severity === "alert") ? "new alert" : "new visit")}
          </button>
        )}
      </div>
      {to && (
        <p class="hint">
          Before {momentText(Date.parse(to))}. <a href={reviewHref({ ...filter, to: "" })}>Back to the newest</a>
        </p>
      )}
      <ErrorText error={marking.error ?? (listing && !server.problem ? error : null)} />
      {!listing &&
        (error ? (
          <Notice icon="warning" title="The visits did not load">
            <p>{error.message}</p>
          </Notice>
        ) : (
          <Notice title="Loading the visits" />
        ))}
      {listing && shown.length === 0 && !listing.next && <NoVisits filter={filter} />}
      {listing && listing.new.length > 0 && (
        <section class="review-new" aria-label="New alerts">
          <h2>New alerts</h2>
          <Days visits={listing.new} card={card} />
        </section>
      )}
      {listing?.new.length === 0 && shown.length > 0 && !narrowed && !error && !arrived && (
        <p class="review-clear">
          <Icon name="done" />
          No new alerts
        </p>
      )}
      {listing && listing.rest.length > 0 && (
        <section class="review-rest" aria-label="Other visits">
          <h2 class={listing.new.length > 0 ? undefined : "unseen"}>Other visits</h2>
          <Days visits={listing.rest} card={card} />
        </section>
      )}
      {listing?.next &&
        (shown.length < mostCards ? (
          <More next={listing.next} needed={at >= 0 && at >= shown.length - 2} load={loadMore} />
        ) : (
          <div class="review-more">
            {onlyNew && <p class="hint">There are more new alerts than one page holds.</p>}
            <a class="button" href={reviewHref({ ...filter, to: rfc3339(Date.parse(shown.at(-1)?.start ?? "") + 1) })}>
              Go on to older visits
            </a>
          </div>
        ))}
      {open !== null && (
        <VisitPlayer
          server={server}
          id={open}
          listed={shown[at]}
          neighbours={[shown[at - 1]?.id, shown[at + 1]?.id]}
          onGo={(id) => location.replace(reviewHref(filter, id))}
          onSeen={noteSeen}
          onClose={close}
        />
      )}
    </main>
  );
}

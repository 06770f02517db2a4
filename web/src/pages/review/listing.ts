// The visits on the page: first the alerts that were unseen, then the rest. A card keeps its place whatever happens to it.
import type { Visit } from "../../api/types.ts";
import type { ReviewedVisit, VisitPage } from "../../api/visits.ts";

export type Section = "new" | "rest";

export interface Listing {
  new: ReviewedVisit[];
  rest: ReviewedVisit[];
  /** Where the next page comes from, and the start of the oldest visit read there. Null after the last. */
  next: { section: Section; cursor: string; reached: number } | null;
  /** Whatever was raised by then is in the listing, or on a later page. */
  asOf: string;
}

export const allOf = (listing: Listing) => [...listing.new, ...listing.rest];

const startOf = ({ start }: Visit) => Date.parse(start);

export const emptyListing = (asOf: string, section: Section): Listing => ({
  new: [],
  rest: [],
  next: { section, cursor: "", reached: Infinity },
  asOf,
});

/** Adds the page that `next` named. */
export function withPage(listing: Listing, page: VisitPage): Listing {
  if (!listing.next) return listing;
  const { section } = listing.next;
  const held = new Set(allOf(listing).map(({ id }) => id));
  const last = page.visits.at(-1);
  const afterSection = section === "new" ? emptyListing("", "rest").next : null;
  return {
    ...listing,
    [section]: [...listing[section], ...page.visits.filter(({ id }) => !held.has(id))],
    next: page.next !== null && last ? { section, cursor: page.next, reached: startOf(last) } : afterSection,
  };
}

/** News may come out of order. What was seen stays so, unless it has become an alert. */
export function revised(visit: ReviewedVisit, news: Visit & { seen?: boolean }): ReviewedVisit {
  if (news.revision < visit.revision) return visit;
  return { ...news, seen: (news.seen ?? false) || (visit.seen && news.severity === visit.severity) };
}

export function mapVisits(listing: Listing, change: (visit: ReviewedVisit) => ReviewedVisit): Listing {
  return { ...listing, new: listing.new.map(change), rest: listing.rest.map(change) };
}

export function withNews(listing: Listing, news: Visit[]): Listing {
  const byId = new Map(news.map((visit) => [visit.id, visit]));
  return mapVisits(listing, (visit) => revised(visit, byId.get(visit.id) ?? visit));
}

/** The visits of a later listing that belong among the cards on show and are not there. Paging will bring any others. */
export function arrivals(shown: Listing, later: Listing): ReviewedVisit[] {
  const { next } = shown;
  const isPassed = (visit: Visit, section: Section) =>
    !next || (next.section === section ? startOf(visit) > next.reached : section === "new");
  const missing = (section: Section, held: Visit[]) =>
    later[section].filter((visit) => isPassed(visit, section) && !held.some(({ id }) => id === visit.id));
  // It may have been fetched just before an alert was marked.
  const seenAlerts = shown.rest.filter(({ seen, severity }) => seen && severity === "alert");
  return [...missing("new", [...shown.new, ...seenAlerts]), ...missing("rest", allOf(shown))];
}

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ReviewedVisit } from "../../api/visits.ts";
import { anything, parseQuery, reviewHref } from "./filter.ts";
import { arrivals, emptyListing, revised, withPage } from "./listing.ts";
import { dayHeading, happening } from "./wording.ts";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();
const visit = (id: number, more: Partial<ReviewedVisit> = {}) =>
  ({ id, start: at(id), revision: 1, severity: "alert", seen: false, ...more }) as ReviewedVisit;
const page = (ids: number[], next: string | null = null) => ({ visits: ids.map((id) => visit(id)), next, as_of: "" });
const listingOf = (...pages: ReturnType<typeof page>[]) => pages.reduce(withPage, emptyListing("", "new"));
const idsOf = (visits: ReviewedVisit[]) => visits.map(({ id }) => id);

test("the rest follows the last of the new alerts, and repeats none", () => {
  assert.equal(listingOf(page([9, 7], "more")).next?.section, "new");
  const listing = listingOf(page([9, 7], "more"), page([3]), page([9, 8, 7, 4, 3]));
  assert.deepEqual([idsOf(listing.new), idsOf(listing.rest), listing.next], [[9, 7, 3], [8, 4], null]);
});

test("what paging would bring is no arrival", () => {
  assert.deepEqual(idsOf(arrivals(listingOf(page([9, 7], "more")), listingOf(page([10, 3]), page([11])))), [10]);
  const shown = listingOf(page([9]), page([9, 8, 6], "more"));
  assert.deepEqual(idsOf(arrivals(shown, listingOf(page([]), page([11, 9, 8, 6, 5])))), [11]);
});

test("activity that becomes an alert arrives again, unseen", () => {
  assert.deepEqual(idsOf(arrivals(listingOf(page([]), page([8])), listingOf(page([8]), page([8])))), [8]);
  const seen = visit(8, { severity: "activity", seen: true, revision: 2 });
  assert.equal(revised(seen, visit(8, { severity: "activity", revision: 3 })).seen, true);
  assert.equal(revised(seen, visit(8, { revision: 3 })).seen, false);
  assert.equal(revised(seen, visit(8, { revision: 1 })), seen);
});

test("the filters and the open visit survive the address bar", () => {
  const filter = { camera: "a&b=c +%", label: "teddy bear", severity: "alert", q: '"the bin"', to: at(1.8e9) } as const;
  assert.deepEqual(parseQuery(reviewHref(filter, 17).replace("#/review?", "")), { filter, visit: 17 });
  assert.equal(reviewHref(anything), "#/review");
  assert.deepEqual(parseQuery("visit=17).&severity=dire&to=soon"), { filter: anything, visit: 17 });
  assert.equal(parseQuery("visit=99999999999999999999").visit, null);
});

test("a card says how long a visit was, and of which day", () => {
  const stayed = (seconds: number) =>
    happening({ summary: "a person", start: at(0), end: at(seconds) }).replaceAll("\u00a0", " ");
  const expected = ["a person", "a person for 40 s", "a person for 1 min", "a person for 2 min 5 s", "a person for 12 min"];
  assert.deepEqual([0, 40, 59.7, 125, 725].map(stayed), expected);
  const now = new Date(2026, 0, 2, 0, 5).getTime();
  assert.deepEqual([dayHeading(now - 60_000, now), dayHeading(now - 600_000, now)], ["Today", "Yesterday"]);
});

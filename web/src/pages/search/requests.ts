import { dataOf, http } from "../../api/client.ts";
import type { paths } from "../../api/schema.d.ts";
import type { Reply } from "../../api/types.ts";
import type { Filters } from "./filters.ts";

export type TrackPage = Reply<"/api/v1/tracks">;
export type FoundTrack = TrackPage["tracks"][number];
type Query = NonNullable<paths["/api/v1/tracks"]["get"]["parameters"]["query"]>;

const pageSize = 48;
const mostRequests = 20;

/** The server checks the values, and names one that is wrong. */
const queryOf = (filters: Filters) => ({ ...filters, view: "" }) as Query;

/** The server looks at a bounded number of tracks for each request, so a page of rare ones takes several. */
export async function fetchTracks(filters: Filters, cursor = ""): Promise<TrackPage> {
  const tracks: FoundTrack[] = [];
  for (let requests = 1; ; requests++) {
    const query = { ...queryOf(filters), cursor, limit: pageSize - tracks.length };
    const page = await dataOf(http.GET("/api/v1/tracks", { params: { query } }));
    tracks.push(...page.tracks);
    if (page.next === null || tracks.length === pageSize || requests === mostRequests) return { ...page, tracks };
    cursor = page.next;
  }
}

export function fetchHeatMap(id: string, filters: Filters) {
  const query = queryOf({ ...filters, camera: "", similar_to: "" });
  return dataOf(http.GET("/api/v1/cameras/{id}/heatmap", { params: { path: { id }, query } }));
}

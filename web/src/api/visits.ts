import { byId, dataOf, http } from "./client.ts";
import type { Reply, Schemas } from "./types.ts";
import type { paths } from "./schema.d.ts";

export type ReviewedVisit = Schemas["ReviewedVisit"];
export type VisitPage = Reply<"/api/v1/visits">;
export type VisitQuery = NonNullable<paths["/api/v1/visits"]["get"]["parameters"]["query"]>;

/** Has a "change" event whenever this tab has marked something as seen. */
export const seenMarks = new EventTarget();

const announce = () => void seenMarks.dispatchEvent(new Event("change"));

export const visits = {
  find: (query: VisitQuery) => dataOf(http.GET("/api/v1/visits", { params: { query } })),
  one: (id: number) => dataOf(http.GET("/api/v1/visits/{id}", byId(id))),
  async markSeen(ids: number[]) {
    try {
      for (const id of ids) await http.PUT("/api/v1/visits/{id}/seen", byId(id));
    } finally {
      announce();
    }
  },
  markAllSeen: (asOf: string) => http.PUT("/api/v1/seen", { body: { as_of: asOf } }).then(announce),
  /** Throws the server's reason for refusing a clip, which a player would not tell. */
  async checkClip(id: number) {
    const options = { ...byId(id), headers: { Range: "bytes=0-0" }, parseAs: "stream" } as const;
    await (await http.GET("/api/v1/visits/{id}/clip.mp4", options)).data?.cancel();
  },
};

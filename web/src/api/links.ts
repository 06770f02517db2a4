import { byId, dataOf, http } from "./client.ts";
import type { Schemas } from "./types.ts";

export type NewLink = Schemas["NewLink"];

/** One kind of link: a camera's stream, or the wall display. */
export interface Links {
  list: () => Promise<Schemas["Link"][]>;
  add: (label: string) => Promise<NewLink>;
  revoke: (link: string) => Promise<unknown>;
}

export const streamLinks = (id: string): Links => ({
  list: async () => (await dataOf(http.GET("/api/v1/cameras/{id}/stream-links", byId(id)))).links,
  add: (label) => dataOf(http.POST("/api/v1/cameras/{id}/stream-links", { ...byId(id), body: { label } })),
  revoke: (link) => http.DELETE("/api/v1/cameras/{id}/stream-links/{link}", { params: { path: { id, link } } }),
});

/** A new one shows these cameras, or with null all. */
export const wallLinks = (cameras: string[] | null): Links => ({
  list: async () => (await dataOf(http.GET("/api/v1/wall-links"))).links,
  add: (label) => dataOf(http.POST("/api/v1/wall-links", { body: { label, cameras } })),
  revoke: (link) => http.DELETE("/api/v1/wall-links/{link}", { params: { path: { link } } }),
});

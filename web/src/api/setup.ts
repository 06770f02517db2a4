import { byId, dataOf, http } from "./client.ts";
import type { Body, Reply, Schemas } from "./types.ts";

export type Probe = Schemas["Probe"];
export type OnvifDevice = Schemas["OnvifDevice"];
export type OnvifStream = Schemas["OnvifStream"];
export type OnvifOffer = Schemas["OnvifSurvey"];
export type Login = Omit<Body<"/api/v1/probe", "post">, "url">;

export type Tuning = Reply<"/api/v1/cameras/{id}/tuning">;
export type Insight = Schemas["TuningMessage"];
export type MotionMask = Insight["mask"];
export type Search = Insight["searches"][number];
export type Loop = Search["loop"];
export type ExplainedTrack = Insight["tracks"][number];

/** Longer than the server waits for a camera. */
const cameraTimeout = () => AbortSignal.timeout(60_000);

export const setup = {
  settings: (id: string) => dataOf(http.GET("/api/v1/cameras/{id}", byId(id))),
  tuning: (id: string) => dataOf(http.GET("/api/v1/cameras/{id}/tuning", byId(id))),
  probe: (url: string, login: Login) =>
    dataOf(http.POST("/api/v1/probe", { body: { url, ...login }, signal: cameraTimeout() })),
  streams(address: string, { username, password }: Login) {
    const body = { address, username: username ?? undefined, password: password ?? undefined };
    return dataOf(http.POST("/api/v1/onvif/streams", { body, signal: cameraTimeout() }));
  },
  /** With no address, the server asks its whole network. */
  async discover(address: string) {
    const body = address ? { address } : {};
    return (await dataOf(http.POST("/api/v1/onvif/discover", { body, signal: cameraTimeout() }))).devices;
  },
};

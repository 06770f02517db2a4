import { byId, dataOf, http } from "./client.ts";
import type { Body, Schemas } from "./types.ts";

export type Preset = Schemas["Preset"];
export type PtzStatus = Schemas["Ptz"];
/** Each from -1 to 1. Right, up and in are positive. */
export type Velocity = Pick<Body<"/api/v1/cameras/{id}/ptz/move", "post">, "pan" | "tilt" | "zoom">;

export function ptzOf(id: string) {
  const camera = byId(id);
  const at = ({ token }: Preset) => ({ params: { path: { id, token } } });
  return {
    status: () => dataOf(http.GET("/api/v1/cameras/{id}/ptz", camera)),
    move: (velocity: Velocity) =>
      http.POST("/api/v1/cameras/{id}/ptz/move", { ...camera, body: { mode: "continuous", ...velocity } }),
    stop: () => http.POST("/api/v1/cameras/{id}/ptz/stop", camera),
    home: () => http.POST("/api/v1/cameras/{id}/ptz/home", camera),
    save: (name: string) => http.POST("/api/v1/cameras/{id}/ptz/presets", { ...camera, body: { name } }),
    recall: (preset: Preset) => http.POST("/api/v1/cameras/{id}/ptz/presets/{token}/recall", at(preset)),
    remove: (preset: Preset) => http.DELETE("/api/v1/cameras/{id}/ptz/presets/{token}", at(preset)),
  };
}

export type Ptz = ReturnType<typeof ptzOf>;

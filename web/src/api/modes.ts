import { byId, dataOf, http } from "./client.ts";
import type { Schemas } from "./types.ts";

export type Mode = Schemas["Mode"];
export type ModeSettings = Schemas["ModeSettings"];
export type Snooze = Mode["snoozes"][number];

export const builtInModes = ["home", "away", "night"];

export const modes = {
  current: () => dataOf(http.GET("/api/v1/mode")),
  choose: (mode: string, held = false) => http.PUT("/api/v1/mode", { body: { mode, held } }),
  /** A null camera stands for all, and 0 minutes ends the snooze. */
  snooze: (camera: string | null, minutes: number) =>
    camera === null
      ? http.PUT("/api/v1/snooze", { body: { minutes } })
      : http.PUT("/api/v1/cameras/{id}/snooze", { ...byId(camera), body: { minutes } }),
};

import { cameraPath, get, request, send } from "./client.ts";

export interface Preset {
  token: string;
  name: string;
}

export interface PtzStatus {
  pan_tilt: boolean;
  zoom: boolean;
  moving: boolean;
  presets: Preset[];
}

/** Each from -1 to 1. Right, up and in are positive. */
export type Velocity = Partial<Record<"pan" | "tilt" | "zoom", number>>;

export function ptzOf(camera: string) {
  const path = `${cameraPath(camera)}/ptz`;
  const presetPath = ({ token }: Preset) => `${path}/presets/${encodeURIComponent(token)}`;
  return {
    status: () => get<PtzStatus>(path),
    move: (velocity: Velocity) => send("POST", `${path}/move`, { mode: "continuous", ...velocity }),
    stop: () => request(`${path}/stop`, { method: "POST" }),
    home: () => request(`${path}/home`, { method: "POST" }),
    save: (name: string) => send("POST", `${path}/presets`, { name }),
    recall: (preset: Preset) => request(`${presetPath(preset)}/recall`, { method: "POST" }),
    remove: (preset: Preset) => request(presetPath(preset), { method: "DELETE" }),
  };
}

export type Ptz = ReturnType<typeof ptzOf>;

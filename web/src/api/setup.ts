import { api, cameraPath, get, request } from "./client.ts";
import type { Box, Camera, Point, Track } from "./types.ts";

/** A camera, with the keys that only its setup reads. Those that are absent are inherited. */
export interface CameraSettings extends Camera {
  zones?: Record<string, { polygon: Point[]; dwell?: string }>;
  motion?: { masks?: Point[][] };
  onvif_url?: string;
  onvif_profile?: string;
  record?: Camera["recorder"]["mode"];
  transcribe?: boolean;
  watchwords?: string[];
}

export type Loop = "region" | "sweep";

/** Durations are in seconds. */
export interface TuningValues {
  labels: string[];
  motion: { threshold: number; min_area: number };
  tracker: { max_gap: number };
  detector: Record<Loop, { enabled: boolean; model: string }>;
}

export interface Tuning {
  effective: TuningValues;
  inherited: TuningValues;
  /** Every label that the model knows. */
  labels: string[];
}

export interface MotionMask {
  width: number;
  height: number;
  /** Lengths, row by row, of still and moving pixels in turn. */
  runs: number[];
}

export interface Search {
  loop: Loop;
  areas: Box[];
  detections: { label: string; score: number; box: Box; verdict: "strong" | "weak" | "unwanted" }[];
}

export interface ExplainedTrack extends Track {
  explanation: string;
  notes: string[];
  raised: { type: string; name: string | null }[];
}

/** What the analysis made of one frame. */
export interface Insight {
  kind: "tuning";
  time: string;
  /** The camera is being steered. */
  paused: boolean;
  mask: MotionMask | null;
  blobs: Box[];
  /** Each loop's latest, if it is recent. */
  searches: Search[];
  tracks: ExplainedTrack[];
}

export interface Login {
  username?: string;
  password?: string;
  /** The camera whose saved password to use. */
  camera?: string;
}

export interface Probe {
  ok: boolean;
  error: string | null;
  video: { codec: string; width: number; height: number; fps: number | null } | null;
  audio: string | null;
  advice: string[];
  picture: string | null;
}

export interface OnvifDevice {
  url: string;
  name: string;
  hardware: string;
}

export interface OnvifStream {
  profile: string;
  name: string;
  url: string;
  /** These are empty or zero if the camera does not say. */
  codec: string;
  width: number;
  height: number;
  fps: number;
  ptz: boolean;
}

export interface OnvifOffer {
  ok: boolean;
  error: string | null;
  url: string;
  manufacturer: string;
  model: string;
  streams: OnvifStream[];
}

/** Longer than the server waits for a camera. */
const cameraTimeoutMs = 60_000;

async function askCamera<T>(path: string, body: object): Promise<T> {
  const response = await request(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
    signal: AbortSignal.timeout(cameraTimeoutMs),
  });
  return (await response.json()) as T;
}

export const setup = {
  settings: (id: string) => get<CameraSettings>(cameraPath(id)),
  change: async (id: string, patch: object) => (await (await api.changeCamera(id, patch)).json()) as CameraSettings,
  tuning: (id: string) => get<Tuning>(`${cameraPath(id)}/tuning`),
  probe: (url: string, login: Login) => askCamera<Probe>("/api/v1/probe", { url, ...login }),
  streams: (address: string, { username, password }: Login) =>
    askCamera<OnvifOffer>("/api/v1/onvif/streams", { address, username, password }),
  /** With no address, the server asks its whole network. */
  discover: async (address: string) =>
    (await askCamera<{ devices: OnvifDevice[] }>("/api/v1/onvif/discover", address ? { address } : {})).devices,
};

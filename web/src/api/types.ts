/** Fractions of the picture. */
export type Point = readonly [x: number, y: number];
export type Box = readonly [left: number, top: number, width: number, height: number];

export interface Line {
  from: Point;
  to: Point;
}

export interface Camera {
  id: string;
  state: "connecting" | "online" | "offline" | "stopped";
  error: string | null;
  video: { codec: string; width: number; height: number; hls: boolean; codec_string?: string } | null;
  url: string;
  analysis_url?: string;
  username?: string;
  enabled: boolean;
  labels?: string[];
  zones?: Record<string, { polygon: Point[] }>;
  lines?: Record<string, Line>;
}

export type Direction = "left_to_right" | "right_to_left";

export interface CameraEvent {
  id: number;
  camera: string;
  type: string;
  time: string;
  track?: number;
  label?: string;
  score?: number;
  zone?: string;
  line?: string;
  direction?: Direction;
  text?: string;
  thumbnail?: string;
}

export interface EventPage {
  events: CameraEvent[];
  next: string | null;
}

export interface Track {
  id: number;
  label: string;
  score: number;
  box: Box;
  confirmed: boolean;
}

export type LiveMessage =
  | { kind: "tracks"; camera: string; time: string; tracks: Track[] }
  | { kind: "event"; event: CameraEvent }
  | { kind: "cameras" };

export interface Model {
  name: string;
  state: "loading" | "ready" | "failed";
  model: string;
  note: string;
  download: { file: string; bytes: number; total: number } | null;
}

export interface Stats {
  stages: { camera: string | null; queued: number; replaced: number; evicted: number }[];
  cameras: { id: string; fps: number; frames_corrupt: number; restarts: number }[];
  models: Model[];
  version: string;
}

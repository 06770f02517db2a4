/** Fractions of the picture. */
export type Point = readonly [x: number, y: number];
export type Box = readonly [left: number, top: number, width: number, height: number];

export interface Line {
  from: Point;
  to: Point;
}

export interface Recorder {
  mode: "manual" | "events" | "continuous";
  /** Footage is being written. */
  active: boolean;
  /** It was started by hand. */
  manual: boolean;
  error: string | null;
}

export interface Camera {
  id: string;
  state: "connecting" | "online" | "offline" | "stopped";
  /** The name of the node that runs it, if any does at the moment. */
  node: string | null;
  error: string | null;
  video: { codec: string; width: number; height: number; hls: boolean; codec_string?: string } | null;
  url: string;
  analysis_url?: string;
  username?: string;
  enabled: boolean;
  labels?: string[];
  zones?: Record<string, { polygon: Point[] }>;
  lines?: Record<string, Line>;
  privacy_masks?: Point[][];
  recorder: Recorder;
  /** Null for a camera that is not transcribed. */
  transcriber: { error: string | null } | null;
}

/** A camera that is gone from the settings, but still has footage or events. */
export interface RemovedCamera {
  id: string;
  removed: string;
}

export type Direction = "left_to_right" | "right_to_left";

/** The way that a crossing went on screen. */
export type Heading = "left" | "right" | "up" | "down";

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
  heading?: Heading;
  text?: string;
  thumbnail?: string;
  words?: { word: string; start: string; end: string }[];
  /** In a search's results, when the first matching word was said. */
  match?: string;
}

export interface EventPage {
  events: CameraEvent[];
  next: string | null;
}

export interface Star {
  id: number;
  camera: string;
  from: string;
  to: string;
  note: string | null;
}

export type ActivityKind = "motion" | "objects" | "speech" | "watchwords";

export interface TimelineReply {
  spans: { start: string; end: string }[];
  out_of_reach: { start: string; end: string; node: string }[];
  motion: { start: string; end: string }[];
  bucket_ms: number;
  activity: ({ time: string } & Record<ActivityKind, number>)[];
  stars: Star[];
}

export interface Count {
  time: string;
  camera: string;
  kind: "line" | "zone";
  name: string;
  direction: Direction | null;
  heading?: Heading | null;
  label: string;
  count: number;
}

export interface Caption {
  camera: string;
  text: string;
  final: boolean;
}

export interface Track {
  id: number;
  label: string;
  score: number;
  box: Box;
  confirmed: boolean;
}

export type LiveMessage =
  | { kind: "tracks"; camera: string; time: string; media_time: number; tracks: Track[] }
  | { kind: "event"; event: CameraEvent }
  | ({ kind: "caption" } & Caption)
  | { kind: "cameras" };

export interface Model {
  name: string;
  purpose: "detector" | "speech";
  state: "loading" | "ready" | "failed";
  model: string;
  note: string;
  download: { file: string; bytes: number; total: number } | null;
}

export const outcomes = ["completed", "failed", "replaced", "evicted", "expired", "cancelled"] as const;
export const ledgerCounts = ["offered", "refused", "accepted", "queued", "running", ...outcomes, "stale"] as const;

export type Ledger = Record<(typeof ledgerCounts)[number], number>;

/** In milliseconds, over the last 1,024 items. */
export type Latency = Record<"p50" | "p95" | "max", number>;

export interface Stage extends Ledger {
  name: string;
  camera: string | null;
  wait_ms: Latency;
  run_ms: Latency;
}

export interface Pool {
  threads: number;
  busy_threads: number;
  queue_length: number;
  mean_job_ms: number;
  predicted_wait_ms: number;
}

/** The top level is that of the speech workers. */
export interface Load extends Pool {
  pools?: Record<string, Pool>;
}

export interface CameraFigures {
  id: string;
  fps: number;
  frames_read: number;
  frames_corrupt: number;
  restarts: number;
  frame_age_ms: Latency;
}

export interface Overload {
  /** From 0, when nothing is given up. */
  step: number;
  reason: string;
}

export interface Problem {
  kind: string;
  severity: "warning" | "failure";
  camera: string | null;
  subject: string | null;
  message: string;
  advice: string;
  since: string;
}

export interface Health {
  status: "ok" | Problem["severity"];
  problems: Problem[];
}

export interface PendingDeletion {
  bytes: number;
  files: number;
  due: string;
  reason: string;
}

export interface Storage extends Record<`${"recording" | "free" | "total" | "reserve" | "max"}_bytes`, number> {
  pending_deletion: PendingDeletion | null;
}

export interface Stats {
  health: Health;
  overload: Overload;
  stages: Stage[];
  cameras: CameraFigures[];
  models: Model[];
  storage: Storage;
  version: string;
  /** In seconds. */
  uptime: number;
}

export interface ErrorBody {
  message: string;
  code: string | null;
}

export interface Language {
  code: string;
  name: string;
}

export interface SpeechOffer {
  enabled: true;
  model: Omit<Model, "purpose">;
  /** For requests that name none. Empty when it is detected. */
  language: string;
  /** Empty until the model is ready. */
  languages: Language[];
  wyoming: boolean;
  max_upload_bytes: number;
  max_duration: number;
}

export type SpeechService = SpeechOffer | { enabled: false };

/** Times are in seconds. */
export interface Segment {
  start: number;
  end: number;
  text: string;
}

export type FileSpeechEvent =
  | { type: "transcript.text.delta"; segments: Segment[]; reached: number; length: number | null }
  | { type: "transcript.text.done"; language: string; duration: number; warnings: string[] }
  | { type: "error"; error: ErrorBody };

export type LiveSpeechMessage =
  | { kind: "ready" }
  | ({ kind: "partial" } & Segment)
  | { kind: "final"; language: string; segments: Segment[] }
  | { kind: "done"; duration: number }
  | { kind: "error"; error: ErrorBody };

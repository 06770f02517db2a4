// Short names for parts of schema.d.ts, which `npm run schema` generates from the server's OpenAPI document.
import type { components, paths } from "./schema.d.ts";

export type Schemas = components["schemas"];

/** The JSON that a route takes. */
export type Body<Path extends keyof paths, Method extends "post" | "patch"> = paths[Path][Method] extends {
  requestBody?: { content: { "application/json": infer Json } };
}
  ? Json
  : never;

/** The JSON that a route gives to a GET. */
export type Reply<Path extends keyof paths> = paths[Path]["get"] extends {
  responses: { 200: { content: { "application/json": infer Json } } };
}
  ? Json
  : never;

export type Point = Schemas["Point"];
export type Box = Schemas["Box"];
export type Line = Schemas["Line"];
export type Recorder = Schemas["Recorder"];
export type Camera = Schemas["Camera"];
export type RemovedCamera = Schemas["RemovedCamera"];
export type CameraPatch = Schemas["CameraPatch"];
export type Track = Schemas["Track"];
export type Star = Schemas["Star"];
export type Visit = Schemas["Visit"];
export type LiveMessage = Schemas["LiveMessage"];
export type Caption = Extract<LiveMessage, { kind: "caption" }>;
export type ActivityKind = Exclude<keyof Schemas["Timeline"]["activity"][number], "time">;

export type CameraEvent = Schemas["FoundEvent"];
export type EventType = CameraEvent["type"];
export type Direction = NonNullable<CameraEvent["direction"]>;
export type Heading = NonNullable<CameraEvent["heading"]>;
/** The schema gives `direction` as any text. */
export type Count = Schemas["Count"] & { direction: Direction | null };
export type EventPage = Reply<"/api/v1/events">;
export type EventQuery = NonNullable<paths["/api/v1/events"]["get"]["parameters"]["query"]>;

export type Stats = Schemas["Stats"];
export type Model = Schemas["Model"];
export type Stage = Schemas["Stage"];
export type Latency = Schemas["Latency"];
export type Load = Schemas["Load"];
export type Overload = Schemas["Overload"];
export type Problem = Schemas["Problem"];
export type Health = Schemas["Health"];
export type Storage = Stats["storage"];
export type PendingDeletion = NonNullable<Storage["pending_deletion"]>;

export const outcomes = ["completed", "failed", "replaced", "evicted", "expired", "cancelled"] as const;
export const ledgerCounts = ["offered", "refused", "accepted", "queued", "running", ...outcomes, "stale"] as const;
export type Ledger = Pick<Stage, (typeof ledgerCounts)[number]>;

export type SpeechOffer = Required<Schemas["Speech"]> & { enabled: true };
export type SpeechService = SpeechOffer | { enabled: false };
export type Language = SpeechOffer["languages"][number];
export type ErrorBody = Schemas["Error"]["error"];

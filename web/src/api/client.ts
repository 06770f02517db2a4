import createClient from "openapi-fetch";
import { labelled, labelOf, reasonIn, sentence } from "./refusal.ts";
import type { paths } from "./schema.d.ts";
import type { CameraPatch, ErrorBody, EventQuery, Schemas, SpeechService } from "./types.ts";
import { querySerializer } from "./urls.ts";

const timeoutMs = 15_000;

export class ApiError extends Error {
  /** Zero when no answer came. */
  readonly status: number;
  /** The key that the server objects to. */
  readonly param: string | null;
  /** What the server said of that key. */
  readonly #reason: string | null;

  constructor(message: string, status: number, param: string | null = null) {
    const reason = reasonIn(message, param);
    super(reason === null ? sentence(message) : labelled(labelOf(param ?? ""), reason));
    this.status = status;
    this.param = param;
    this.#reason = reason;
  }

  /** The message, for the field that has this label. */
  about(label: string): string {
    return this.#reason === null ? this.message : labelled(label, this.#reason);
  }
}

/** For a change to something that is gone. */
export const removedElsewhere = (what: string) =>
  new ApiError(`${what} has been removed, perhaps in another tab. Nothing was saved.`, 404);

/** For a `catch`. Words a 404 as that. */
export const ifRemoved =
  (what: string) =>
  (error: unknown): never => {
    throw error instanceof ApiError && error.status === 404 ? removedElsewhere(what) : error;
  };

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError
    ? error
    : new ApiError("The server did not answer. Check that Watchword is running, then try again.", 0);
}

/** It times out, unless it is given a signal of its own. */
class TimedRequest extends Request {
  constructor(input: RequestInfo | URL, init?: RequestInit) {
    super(input, { signal: AbortSignal.timeout(timeoutMs), ...init });
  }
}

/** Throws an ApiError for any status but success. */
export const http = createClient<paths>({ cache: "no-store", Request: TimedRequest, querySerializer });

http.use({
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy in front of the server answers errors in its own format.
    const body = (await response.json().catch(() => null)) as { error?: Partial<ErrorBody> } | null;
    const message = body?.error?.message ?? `The server answered with status ${response.status}.`;
    throw new ApiError(message, response.status, body?.error?.param);
  },
});

/** The body of a reply that must have one. */
export async function dataOf<Data>(reply: Promise<{ data?: Data }>): Promise<Data> {
  const { data } = await reply;
  if (data === undefined) throw new Error("The reply is empty.");
  return data;
}

export const byId = <Id>(id: Id) => ({ params: { path: { id } } });

export const api = {
  cameras: () => dataOf(http.GET("/api/v1/cameras")),
  addCamera: (id: string, body: Schemas["CameraInput"]) =>
    http.PUT("/api/v1/cameras/{id}", { params: { path: { id }, header: { "If-None-Match": "*" } }, body }),
  changeCamera: (id: string, body: CameraPatch) =>
    dataOf(http.PATCH("/api/v1/cameras/{id}", { ...byId(id), body })).catch(ifRemoved(`The camera “${id}”`)),
  removeCamera: (id: string) => http.DELETE("/api/v1/cameras/{id}", byId(id)),
  deleteFootage: (id: string) =>
    http.DELETE("/api/v1/cameras/{id}/footage", { params: { path: { id }, query: { confirm: id } } }),
  record: (id: string, on: boolean) => http.request(on ? "post" : "delete", "/api/v1/cameras/{id}/recording", byId(id)),
  stats: () => dataOf(http.GET("/api/v1/stats")),
  confirmDeletion: () => http.POST("/api/v1/storage/confirm-deletion"),
  load: () => dataOf(http.GET("/api/v1/load")),
  // The schema does not say that the other keys come with `enabled`.
  speech: () => dataOf(http.GET("/api/v1/speech")) as Promise<SpeechService>,
  dismiss: (event: number, on: boolean) =>
    http.request(on ? "post" : "delete", "/api/v1/events/{id}/dismiss", byId(event)),
  events: (query: EventQuery) => dataOf(http.GET("/api/v1/events", { params: { query } })),
};

import { labelled, labelOf, reasonIn, sentence } from "./refusal.ts";
import type { Camera, EventPage, Load, RemovedCamera, SpeechService, Stats } from "./types.ts";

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

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(timeoutMs), ...init });
  if (response.ok) return response;
  // A proxy in front of the server answers errors in its own format.
  const body = (await response.json().catch(() => null)) as { error?: { message?: string; param?: string } } | null;
  const message = body?.error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, body?.error?.param);
}

export async function get<T>(path: string): Promise<T> {
  return (await (await request(path)).json()) as T;
}

export function send(method: string, path: string, body: object, headers: Record<string, string> = {}) {
  return request(path, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...headers },
  });
}

export const cameraPath = (id: string) => `/api/v1/cameras/${encodeURIComponent(id)}`;

export const socketUrl = (path: string) => location.origin.replace(/^http/, "ws") + path;

/** Leaves out what is empty. */
export function withQuery(path: string, query: Record<string, string | number>): string {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  return `${path}?${given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
}

export const api = {
  cameras: () => get<{ cameras: Camera[]; removed?: RemovedCamera[] }>("/api/v1/cameras"),
  addCamera: (id: string, settings: object) => send("PUT", cameraPath(id), settings, { "If-None-Match": "*" }),
  changeCamera: (id: string, patch: object) =>
    send("PATCH", cameraPath(id), patch).catch(ifRemoved(`The camera “${id}”`)),
  removeCamera: (id: string) => request(cameraPath(id), { method: "DELETE" }),
  deleteFootage: (id: string) => request(withQuery(`${cameraPath(id)}/footage`, { confirm: id }), { method: "DELETE" }),
  record: (id: string, on: boolean) => request(`${cameraPath(id)}/recording`, { method: on ? "POST" : "DELETE" }),
  stats: () => get<Stats>("/api/v1/stats"),
  confirmDeletion: () => request("/api/v1/storage/confirm-deletion", { method: "POST" }),
  load: () => get<Load>("/api/v1/load"),
  speech: () => get<SpeechService>("/api/v1/speech"),
  events: (query: Record<string, string>) => get<EventPage>(withQuery("/api/v1/events", query)),
};

import { useEffect, useState } from "preact/hooks";
import { ApiError, asApiError, dataOf, http } from "../../api/client.ts";
import type { Schemas } from "../../api/types.ts";
import { fromTo, rfc3339 } from "../../time/period.ts";
import { parseQuestion } from "./question.ts";

export type Search =
  | { state: "idle" }
  | { state: "running"; progress: number }
  | { state: "failed"; error: ApiError }
  | { state: "done"; answer: Schemas["Changes"] };

async function search(query: string, signal: AbortSignal, tell: (search: Search) => void): Promise<Search> {
  const { camera, at, spot, hold, period } = parseQuestion(query);
  if (!spot || !period) return { state: "idle" };
  tell({ state: "running", progress: 0 });
  const asked = { box: spot.join(), ...fromTo(period), hold, stream: true, ...(at !== null && { at: rfc3339(at) }) };
  const params = { path: { id: camera }, query: asked };
  const body = await dataOf(http.GET("/api/v1/cameras/{id}/changes", { params, parseAs: "stream", signal }));
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece?.value !== undefined; piece = await reader?.read()) {
    const events = (unfinished + piece.value).split("\n\n");
    unfinished = events.pop() ?? "";
    for (const text of events) {
      const event = JSON.parse(text.replace(/^data:/, "")) as Schemas["ChangesEvent"];
      if ("error" in event) throw new ApiError(event.error.message, 500);
      if ("changes" in event) return { state: "done", answer: event };
      tell({ state: "running", progress: event.progress });
    }
  }
  throw new Error("The answer was cut off.");
}

/** Runs the search that an address asks for, if it does. Leaving that address cancels it. */
export function useSearch(query: string): [Search, again: () => void] {
  const [current, setCurrent] = useState<Search>({ state: "idle" });
  const [tries, setTries] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    const tell = (next: Search) => {
      if (!stop.signal.aborted) setCurrent(next);
    };
    search(query, stop.signal, tell).then(tell, (error: unknown) => tell({ state: "failed", error: asApiError(error) }));
    return () => stop.abort();
  }, [query, tries]);
  return [current, () => setTries(tries + 1)];
}

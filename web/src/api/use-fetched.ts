import { useCallback, useEffect, useState } from "preact/hooks";
import { sleep } from "../sleep.ts";
import { type ApiError, asApiError } from "./client.ts";

const retryMs = 5000;

interface Outcome<T> {
  load: () => Promise<T>;
  value: T | null;
  error: ApiError | null;
}

/**
 * What `load` gives, fetched again after `refreshMs` and after a failure. `load` must keep its identity while it asks
 * for the same thing.
 */
export function useFetched<T>(load: () => Promise<T>, refreshMs: number) {
  const [outcome, setOutcome] = useState<Outcome<T> | null>(null);
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    async function follow(signal: AbortSignal) {
      do {
        const result = await load().then(
          (value) => ({ value, error: null }),
          (error: unknown) => ({ value: null, error: asApiError(error) }),
        );
        if (signal.aborted) return;
        setOutcome((old) => ({ ...result, load, value: result.value ?? (old?.load === load ? old.value : null) }));
        do await sleep(result.error ? retryMs : refreshMs, signal);
        while (document.hidden && !stop.signal.aborted);
      } while (!stop.signal.aborted);
    }
    void follow(stop.signal);
    return () => stop.abort();
  }, [load, refreshMs, reloads]);

  const current = outcome?.load === load ? outcome : null;
  return {
    value: current?.value ?? null,
    error: current?.error ?? null,
    /** The newest value, though it may answer an earlier question. */
    last: outcome?.value ?? null,
    reload: useCallback(() => setReloads((count) => count + 1), []),
  };
}

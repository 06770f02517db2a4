import { useEffect, useState } from "preact/hooks";
import { type ApiError, api, asApiError } from "../../api/client.ts";
import type { SpeechService } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { sleep } from "../../sleep.ts";

const retryMs = 2000;

/** What the server offers. It is asked again when it comes back, and when its model's state changes. */
export function useSpeechService({ stats, connection }: Server) {
  const [service, setService] = useState<SpeechService | null>(null);
  const [error, setError] = useState<ApiError | null>(null);
  const modelState = stats?.models.find(({ purpose }) => purpose === "speech")?.state;

  useEffect(() => {
    const stop = new AbortController();
    async function load() {
      try {
        const answer = await api.speech();
        if (!stop.signal.aborted) setService(answer);
      } catch (failure) {
        setError(asApiError(failure));
        await sleep(retryMs, stop.signal);
        if (!stop.signal.aborted) void load();
      }
    }
    void load();
    return () => stop.abort();
  }, [modelState, connection]);

  return { service, error };
}

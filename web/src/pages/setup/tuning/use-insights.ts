import { useEffect, useState } from "preact/hooks";
import type { LiveMessage } from "../../../api/types.ts";
import { socketUrl, urlOf } from "../../../api/urls.ts";
import { sleep } from "../../../sleep.ts";
import { Insights } from "./insights.ts";

const retryMs = 1500;

/** The server does the extra work only while this socket is open. */
async function follow(camera: string, insights: Insights, signal: AbortSignal) {
  while (!signal.aborted) {
    const socket = new WebSocket(socketUrl(urlOf("/api/v1/live", { query: { camera, tuning: 1 } })));
    const close = () => socket.close();
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as LiveMessage;
      if (message.kind === "tuning") insights.add(message);
    };
    signal.addEventListener("abort", close);
    await new Promise((closed) => (socket.onclose = closed));
    signal.removeEventListener("abort", close);
    await sleep(retryMs, signal);
  }
}

/** It changes without a render: read it for each frame, or on a timer. */
export function useInsights(camera: string, wanted: boolean): Insights {
  const [insights] = useState(() => new Insights());
  useEffect(() => {
    if (!wanted) return;
    const stop = new AbortController();
    void follow(camera, insights, stop.signal);
    return () => {
      stop.abort();
      insights.interrupt();
    };
  }, [camera, wanted, insights]);
  return insights;
}

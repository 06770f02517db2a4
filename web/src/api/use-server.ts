import { useEffect, useState } from "preact/hooks";
import { sleep } from "../sleep.ts";
import { ApiError, api, asApiError } from "./client.ts";
import { LiveFeed } from "./live.ts";
import { type ClusterNode, fetchNodes } from "./nodes.ts";
import type { Camera, RemovedCamera, Stats } from "./types.ts";

const pollMs = 1500;
/** Figures older than this are not shown as current, though their request is still waited for. */
const lateMs = 5000;
const late = new ApiError("It is slow to answer, or the network is down.", 504);

export interface Server {
  /** Null until the first answer. */
  cameras: Camera[] | null;
  removed: RemovedCamera[];
  /** Only of the node that answers, and of the cameras that it runs. */
  stats: Stats | null;
  /** Empty for a server that shares its database with no other. */
  nodes: ClusterNode[];
  /** Why the server cannot be used just now. */
  problem: ApiError | null;
  /** Counts the WebSocket's connections. Whatever was missed between two must be fetched again. */
  connection: number;
  /** The server answers, but the WebSocket does not connect. */
  feedBlocked: boolean;
  feed: LiveFeed;
}

/** Polls the figures, and keeps the WebSocket and the camera list up for as long as the server answers. */
async function follow(feed: LiveFeed, update: (change: Partial<Server>) => void, signal: AbortSignal) {
  let socket: WebSocket | undefined;
  let connection = 0;
  let failedConnections = 0;
  let newestRequest = 0;
  let camerasKnown = false;
  let nodes: ClusterNode[] = [];

  async function loadCameras() {
    const request = ++newestRequest;
    const { cameras, removed } = await api.cameras();
    if (request !== newestRequest) return;
    camerasKnown = true;
    feed.keepOnly(cameras.map(({ id }) => id));
    update({ cameras, removed });
  }

  function refreshCameras() {
    loadCameras().catch(() => (camerasKnown = false));
  }

  async function poll() {
    const stats = await api.stats();
    signal.throwIfAborted();
    if (!socket || socket.readyState >= WebSocket.CLOSING) {
      update({ feedBlocked: failedConnections++ >= 2 });
      camerasKnown = false;
      socket = feed.connect(refreshCameras);
      socket.onopen = () => {
        failedConnections = 0;
        update({ connection: ++connection, feedBlocked: false });
        refreshCameras();
      };
    }
    // A lone server can join others only by a restart, which ends the socket.
    if (!camerasKnown || nodes.length > 0) nodes = await fetchNodes();
    if (!camerasKnown) await loadCameras();
    update({ stats, nodes, problem: null });
  }

  signal.addEventListener("abort", () => socket?.close());
  while (!signal.aborted) {
    if (!document.hidden) {
      const timer = setTimeout(() => update({ stats: null, problem: late }), lateMs);
      await poll().catch((error: unknown) => {
        // A connection that the network lost can look open for minutes.
        socket?.close();
        failedConnections = 0;
        update({ stats: null, problem: asApiError(error) });
      });
      clearTimeout(timer);
    }
    await sleep(pollMs, signal);
  }
}

export function useServer(): Server {
  const [server, setServer] = useState<Server>(() => ({
    cameras: null,
    removed: [],
    stats: null,
    nodes: [],
    problem: null,
    connection: 0,
    feedBlocked: false,
    feed: new LiveFeed(),
  }));
  useEffect(() => {
    const stop = new AbortController();
    void follow(server.feed, (change) => setServer((old) => ({ ...old, ...change })), stop.signal);
    return () => stop.abort();
  }, [server.feed]);
  return server;
}

import { get, request } from "./client.ts";
import type { Camera } from "./types.ts";

export interface NodeLoad {
  version: string;
  /** A fraction of its cores. */
  cpu: number;
  /** The step's name. */
  overload: string;
  recording_bytes: number;
  free_bytes: number;
  speech: { weight: number; queue_length: number; predicted_wait_ms: number } | null;
}

export interface ClusterNode {
  id: string;
  name: string;
  /** It gave this answer. */
  self: boolean;
  /** A silent node has missed heartbeats, but keeps its cameras for now. */
  state: "up" | "draining" | "silent" | "down" | "stopped";
  /** Only for an admin of all cameras. */
  address: string | null;
  seen: string;
  cores: number;
  /** Its configuration file declares the same cameras as that of the node that answers. */
  same_file: boolean;
  cameras: string[];
  /** As of `seen`. Empty if its report could not be read. */
  load: NodeLoad | { version?: undefined };
}

export const isRunning = ({ state }: ClusterNode) => state !== "down" && state !== "stopped";

/** It should be running, but no node has it. */
export const isUnplaced = ({ node, state }: Camera) => node === null && state !== "stopped";

export const answeringNode = (nodes: ClusterNode[]) => nodes.find(({ self }) => self);

/** None for a server that shares its database with no other. */
export async function fetchNodes(): Promise<ClusterNode[]> {
  const { shared, nodes } = await get<{ shared: boolean; nodes: ClusterNode[] }>("/api/v1/nodes");
  return shared ? nodes : [];
}

export const forgetNode = (id: string) => request(`/api/v1/nodes/${encodeURIComponent(id)}`, { method: "DELETE" });

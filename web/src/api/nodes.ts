import { byId, dataOf, http } from "./client.ts";
import type { Camera, Schemas } from "./types.ts";

export type NodeLoad = Schemas["Node"]["load"];
/** The schema does not say that `load` is empty when the node's report could not be read. */
export type ClusterNode = Omit<Schemas["Node"], "load"> & { load: NodeLoad | { version?: undefined } };

export const isRunning = ({ state }: ClusterNode) => state !== "down" && state !== "stopped";

/** It should be running, but no node has it. */
export const isUnplaced = ({ node, state }: Camera) => node === null && state !== "stopped";

export const answeringNode = (nodes: ClusterNode[]) => nodes.find(({ self }) => self);

/** None for a server that shares its database with no other. */
export async function fetchNodes(): Promise<ClusterNode[]> {
  const { shared, nodes } = await dataOf(http.GET("/api/v1/nodes"));
  return shared ? nodes : [];
}

export const forgetNode = (id: string) => http.DELETE("/api/v1/nodes/{id}", byId(id));

import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";

export function SearchPage({ query }: { server: Server; cameras: Camera[]; query: string }) {
  return <main>{query}</main>;
}

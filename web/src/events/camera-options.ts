import type { Server } from "../api/use-server.ts";
import { optionsOf } from "../ui/choice.tsx";

/** The cameras to choose from: today's with any others that are named, and then the removed ones. */
export function cameraOptions({ cameras, removed }: Server, named: (string | undefined)[]) {
  const gone = removed.map(({ id }) => id);
  const others = named.filter((id) => id !== undefined && !gone.includes(id));
  return [
    ...optionsOf([...others, ...(cameras ?? []).map(({ id }) => id)]),
    ...optionsOf(gone, (id) => `${id} (removed)`),
  ];
}

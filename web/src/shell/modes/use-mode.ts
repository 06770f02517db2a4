import { useEffect } from "preact/hooks";
import { type Mode, modes } from "../../api/modes.ts";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { second } from "../../time/period.ts";

export interface ModeProps {
  mode: Mode;
  /** Call it after a change, since the WebSocket may be down. */
  reload: () => void;
}

/** The mode and the snoozes. Null until they are known. */
export function useMode({ feed, connection }: Server): ModeProps | null {
  const { value, reload } = useFetched(modes.current, 30 * second);
  useEffect(() => feed.onMode(reload), [feed, reload]);
  useEffect(() => {
    if (connection > 0) reload();
  }, [connection, reload]);
  return value && { mode: value, reload };
}

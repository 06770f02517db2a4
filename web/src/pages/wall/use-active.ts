import { useEffect, useState } from "preact/hooks";
import type { LiveFeed } from "../../api/live.ts";

const activeMs = 20_000;

/** The cameras on which something has lately happened, in the order that it began. */
export function useActive(feed: LiveFeed): string[] {
  const [active, setActive] = useState<string[]>([]);
  useEffect(() => {
    const timers = new Map<string, ReturnType<typeof setTimeout>>();
    const stopListening = feed.onEvent(({ camera, type }) => {
      if (!/^(object|zone|line|trigger|watchword)/.test(type)) return;
      const isNew = !timers.has(camera);
      const rest = () => {
        timers.delete(camera);
        setActive([...timers.keys()]);
      };
      clearTimeout(timers.get(camera));
      timers.set(camera, setTimeout(rest, activeMs));
      if (isNew) setActive([...timers.keys()]);
    });
    return () => {
      stopListening();
      timers.forEach(clearTimeout);
    };
  }, [feed]);
  return active;
}

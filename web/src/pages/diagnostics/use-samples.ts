import { useMemo, useRef } from "preact/hooks";
import type { Stats } from "../../api/types.ts";
import { type Sample, withSample } from "./samples.ts";

/** The last minutes of the server's figures, kept on every page so that the charts do not start empty. */
export function useSamples(stats: Stats | null, node: string | undefined): Sample[] {
  const kept = useRef<Sample[]>([]);
  return useMemo(() => {
    if (stats) kept.current = withSample(kept.current, { time: performance.now(), node, stats });
    return kept.current;
  }, [stats, node]);
}

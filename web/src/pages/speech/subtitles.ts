// The server breaks the corrected words into cues.
import type { Schemas } from "../../api/types.ts";
import type { Segment } from "./segments.ts";

type Script = Schemas["Script"];

/** Half of what a request may hold. */
const partBytes = 512 * 1024;

const scriptOf = (segments: Segment[]): Script => ({
  words: segments.flatMap(({ words, speaker, channel }) => words.map((word) => ({ ...word, speaker, channel }))),
});

/** The index after the longest pause of the middle half, in which nobody speaks on any channel. */
function cutIn(segments: Segment[]): number {
  let best = { index: 1, pause: -Infinity };
  let reached = 0;
  segments.forEach(({ start, end }, index) => {
    const inMiddle = index >= segments.length / 4 && index <= (3 * segments.length) / 4;
    if (inMiddle && start - reached > best.pause) best = { index, pause: start - reached };
    reached = Math.max(reached, end);
  });
  return best.index;
}

/** The bodies of the requests for a transcript's cues. */
export function scripts(all: Segment[], mostBytes = partBytes): Script[] {
  const segments = all.filter(({ words }) => words.length > 0);
  const script = scriptOf(segments);
  if (segments.length < 2 || new TextEncoder().encode(JSON.stringify(script)).length <= mostBytes) return [script];
  const cut = cutIn(segments);
  return [...scripts(segments.slice(0, cut), mostBytes), ...scripts(segments.slice(cut), mostBytes)];
}

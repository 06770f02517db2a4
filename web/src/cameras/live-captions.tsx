import { useEffect, useState } from "preact/hooks";
import type { LiveFeed } from "../api/live.ts";
import type { Caption } from "../api/types.ts";

const finalMs = 7000;
/** The message that would replace a guess is lost with the connection. */
const partialMs = 20_000;

function useFading(ms: number) {
  const [caption, setCaption] = useState<Caption | null>(null);
  useEffect(() => {
    if (!caption) return;
    const timer = setTimeout(() => setCaption(null), ms);
    return () => clearTimeout(timer);
  }, [caption, ms]);
  return [caption?.text, setCaption] as const;
}

/** What was last said, and under it the guess at what is being said. */
export function LiveCaptions({ feed, camera }: { feed: LiveFeed; camera: string }) {
  const [final, setFinal] = useFading(finalMs);
  const [partial, setPartial] = useFading(partialMs);
  useEffect(
    () =>
      feed.onCaption((caption) => {
        if (caption.camera !== camera) return;
        setPartial(caption.final ? null : caption);
        if (caption.final && caption.text !== "") setFinal(caption);
      }),
    [feed, camera, setFinal, setPartial],
  );
  return (
    <div class="live-captions">
      {final && <p dir="auto">{final}</p>}
      {partial && (
        <p dir="auto" class="partial">
          {partial}
        </p>
      )}
    </div>
  );
}

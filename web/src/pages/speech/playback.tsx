import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Correct } from "./corrections.ts";
import { type Player, SegmentList } from "./segment-list.tsx";
import { type Place, placesAt } from "./segments.ts";
import type { Transcript } from "./transcript.ts";

/** The player's own events come too seldom for short words. */
const followMs = 60;

interface Props {
  file: File;
  transcript: Transcript;
  correct: Correct | null;
}

/** A file's words over a player for its sound, each following the other. It plays the user's own copy. */
export function Playback({ file, transcript, correct }: Props) {
  const audio = useRef<HTMLAudioElement>(null);
  const [url, setUrl] = useState<string>();
  const [playable, setPlayable] = useState(true);
  const [started, setStarted] = useState(false);
  const [playing, setPlaying] = useState<Place[]>([]);
  const { segments } = transcript;

  useLayoutEffect(() => {
    const made = URL.createObjectURL(file);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);

  useEffect(() => {
    if (!started) return;
    let followed = -1;
    const timer = setInterval(() => {
      if (!audio.current || audio.current.currentTime === followed) return;
      followed = audio.current.currentTime;
      const places = placesAt(segments, followed);
      setPlaying((old) => (String(old) === String(places) ? old : places));
    }, followMs);
    return () => clearInterval(timer);
  }, [started, segments]);

  const player = useMemo<Player>(
    () => ({
      playFrom(seconds) {
        if (!audio.current) return;
        audio.current.currentTime = seconds;
        // A pause rejects it, and so does an error, which has its own event.
        audio.current.play().catch(() => undefined);
      },
      pause() {
        const wasPlaying = audio.current?.paused === false;
        audio.current?.pause();
        return wasPlaying;
      },
    }),
    [],
  );

  return (
    <>
      <SegmentList transcript={transcript} playing={playing} player={playable ? player : null} correct={correct} />
      <div class="player">
        {playable ? (
          <audio
            ref={audio}
            controls
            preload="metadata"
            src={url}
            aria-label="The file's sound"
            onTimeUpdate={() => setStarted(true)}
            onError={() => setPlayable(false)}
          />
        ) : (
          <p class="hint">This browser cannot play the file. The transcript is not affected.</p>
        )}
      </div>
    </>
  );
}

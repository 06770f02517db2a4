import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { SegmentList } from "./segment-list.tsx";
import { segmentAt, type Transcript } from "./transcript.ts";

/** A file's words over a player for its sound, each following the other. It plays the user's own copy. */
export function Playback({ file, transcript }: { file: File; transcript: Transcript }) {
  const player = useRef<HTMLAudioElement>(null);
  const [url, setUrl] = useState<string>();
  const [playable, setPlayable] = useState(true);
  const [position, setPosition] = useState(-1);

  useLayoutEffect(() => {
    const made = URL.createObjectURL(file);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);

  const seek = useCallback((seconds: number) => {
    if (!player.current) return;
    player.current.currentTime = seconds;
    setPosition(seconds);
    // A pause rejects it, and so does an error, which has its own event.
    player.current.play().catch(() => undefined);
  }, []);

  return (
    <>
      <SegmentList
        transcript={transcript}
        current={playable ? segmentAt(transcript.segments, position) : -1}
        onSeek={playable ? seek : null}
      />
      <div class="player">
        {playable ? (
          <audio
            ref={player}
            controls
            preload="metadata"
            src={url}
            aria-label="The file's sound"
            onTimeUpdate={({ currentTarget }) => setPosition(currentTarget.currentTime)}
            onError={() => setPlayable(false)}
          />
        ) : (
          <p class="hint">This browser cannot play the file. The transcript is not affected.</p>
        )}
      </div>
    </>
  );
}

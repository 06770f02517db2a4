import { useEffect, useState } from "preact/hooks";
import { clock } from "../../ui/wording.ts";

const refreshMs = 80;
const silentAfterMs = 5000;

/** Shows that the microphone hears, and for how long it has. */
export function LevelMeter({ read }: { read: () => number }) {
  const [{ level, seconds, silent }, setReading] = useState({ level: 0, seconds: 0, silent: false });
  useEffect(() => {
    const began = performance.now();
    let heard = false;
    const timer = setInterval(() => {
      const elapsed = performance.now() - began;
      heard ||= read() > 0;
      setReading({ level: read(), seconds: elapsed / 1000, silent: !heard && elapsed > silentAfterMs });
    }, refreshMs);
    return () => clearInterval(timer);
  }, [read]);
  return (
    <div class="level">
      <div class="gauge" role="meter" aria-label="Microphone level" aria-valuenow={Math.round(100 * level)}>
        <div style={{ scale: `${level} 1` }} />
      </div>
      <span role="timer">{clock(seconds)}</span>
      {silent && (
        <p class="error" role="alert">
          The microphone gives no sound. Check that it is not muted, and that the browser uses the right one.
        </p>
      )}
    </div>
  );
}

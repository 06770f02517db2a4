import { useEffect, useRef, useState } from "preact/hooks";
import { LiveSound } from "./live-sound.ts";
import type { Frame } from "./player.ts";

/** A camera's sound, which is off until it is asked for. */
export function useSound(camera: string) {
  const sound = useRef<LiveSound>(null);
  const [on, setOn] = useState(false);
  const [silent, setSilent] = useState(false);
  useEffect(() => () => sound.current?.close(), []);
  function toggle() {
    sound.current?.close();
    sound.current = sound.current ? null : new LiveSound(camera, setSilent);
    setOn(sound.current !== null);
    setSilent(false);
  }
  return { on, silent, toggle, onFrame: ({ time }: Frame) => sound.current?.show(time) };
}

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Ptz, PtzStatus, Velocity } from "../../../api/ptz.ts";
import { Icon, type IconName } from "../../../ui/icon.tsx";
import { combined, Steerer } from "./steerer.ts";

/** How long a click moves the camera when no press came with it, as from a screen reader. */
const nudgeMs = 300;

/** Row by row, round the stop button. */
const directions: ([name: string, pan: number, tilt: number] | null)[] = [
  ["Up and left", -1, 1],
  ["Up", 0, 1],
  ["Up and right", 1, 1],
  ["Left", -1, 0],
  null,
  ["Right", 1, 0],
  ["Down and left", -1, -1],
  ["Down", 0, -1],
  ["Down and right", 1, -1],
];

const keys = new Map<string, Velocity>([
  ["ArrowLeft", { pan: -1 }],
  ["ArrowRight", { pan: 1 }],
  ["ArrowUp", { tilt: 1 }],
  ["ArrowDown", { tilt: -1 }],
  ["+", { zoom: 1 }],
  ["=", { zoom: 1 }],
  ["-", { zoom: -1 }],
]);

interface Props {
  ptz: Ptz;
  status: PtzStatus;
  /** From 0 to 1. */
  speed: number;
  /** Must keep its identity. */
  onOutcome: (error: unknown) => void;
}

export function Pad({ ptz, status, speed, onOutcome }: Props) {
  const steerer = useMemo(() => new Steerer(ptz, onOutcome), [ptz, onOutcome]);
  /** By the key or the pointer that holds each. */
  const held = useRef(new Map<string, Velocity>()).current;
  const [velocity, setVelocity] = useState<Velocity | null>(null);

  function steer() {
    const wanted = combined([...held.values()], speed);
    setVelocity(wanted);
    steerer.hold(wanted);
  }
  function press(by: string, direction: Velocity) {
    if (held.has(by)) return;
    held.set(by, direction);
    steer();
  }
  const release = (by: string) => held.delete(by) && steer();
  function releaseAll() {
    held.clear();
    steer();
  }

  // A release that happens elsewhere is never heard of.
  useEffect(() => {
    const stop = new AbortController();
    const letGo = () => {
      held.clear();
      setVelocity(null);
      steerer.hold(null);
    };
    addEventListener("blur", letGo, { signal: stop.signal });
    document.addEventListener("visibilitychange", letGo, { signal: stop.signal });
    return () => {
      stop.abort();
      letGo();
    };
  }, [held, steerer]);

  function onKeyDown(event: KeyboardEvent) {
    const direction = keys.get(event.key);
    if (!direction || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (direction.zoom ? status.zoom : status.pan_tilt) press(event.code, direction);
  }

  function holdButton(name: string, icon: IconName, direction: Velocity, angle = 0) {
    const lit = JSON.stringify(combined([direction], speed)) === JSON.stringify(velocity);
    const isPress = ({ key }: KeyboardEvent) => key === " " || key === "Enter";
    return (
      <button
        key={name}
        type="button"
        class={lit ? "button held" : "button"}
        style={{ "--angle": `${angle}rad` }}
        aria-label={name}
        title={name}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          press(`pointer ${event.pointerId}`, direction);
        }}
        onPointerUp={({ pointerId }) => release(`pointer ${pointerId}`)}
        onPointerCancel={({ pointerId }) => release(`pointer ${pointerId}`)}
        onContextMenu={(event) => event.preventDefault()}
        onKeyDown={(event) => {
          if (!isPress(event)) return;
          event.preventDefault();
          press(event.code, direction);
        }}
        onKeyUp={(event) => isPress(event) && event.preventDefault()}
        onClick={({ detail }) => {
          if (detail > 0) return;
          press(name, direction);
          setTimeout(() => release(name), nudgeMs);
        }}
      >
        <Icon name={icon} />
      </button>
    );
  }

  function stop() {
    releaseAll();
    ptz.stop().then(() => onOutcome(null), onOutcome);
  }

  const stopButton = (
    <button key="stop" type="button" class="button" aria-label="Stop moving" title="Stop moving" onClick={stop}>
      <Icon name="stop" />
    </button>
  );

  return (
    <div
      class="pad"
      role="group"
      aria-label="Hold a button, an arrow key, plus or minus"
      onKeyDown={onKeyDown}
      onKeyUp={({ code }) => release(code)}
      onFocusOut={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node | null) || releaseAll()
      }
    >
      {status.pan_tilt && (
        <div class="compass">
          {directions.map((direction) => {
            if (!direction) return stopButton;
            const [name, pan, tilt] = direction;
            return holdButton(name, "forward", { pan, tilt }, Math.atan2(-tilt, pan));
          })}
        </div>
      )}
      <div class="zoom-keys">
        {status.zoom && holdButton("Zoom in", "add", { zoom: 1 })}
        {status.pan_tilt ? (
          <button
            type="button"
            class="button"
            aria-label="Go home"
            title="Go home"
            onClick={() => void ptz.home().then(() => onOutcome(null), onOutcome)}
          >
            <Icon name="home" />
          </button>
        ) : (
          stopButton
        )}
        {status.zoom && holdButton("Zoom out", "subtract", { zoom: -1 })}
      </div>
    </div>
  );
}

import { useRef } from "preact/hooks";
import { clamp, lengthOf, type Period } from "../../time/period.ts";
import { timeAt, type Zoom, zoomTo } from "./view.ts";

/** A press that moves less than this is a click. */
const slopPixels = 4;
const pixelsPerLine = 30;

interface Options {
  day: Period;
  view: Period;
  onZoom: (zoom: Zoom) => void;
  onHover: (time: number | null) => void;
  onScrub: (time: number | null) => void;
  onSeek: (time: number) => void;
}

type Gesture =
  | { kind: "press" | "scrub"; from: number; onRuler: boolean }
  /** Keeps a time under the pointers, and for two of them, zooms as they spread. */
  | { kind: "hold"; time: number; length: number; spread: number };

/** How far along an element a place on the screen is. */
export function fractionAlong(element: EventTarget | null, clientX: number): number {
  if (!(element instanceof Element)) return 0;
  const { left, width } = element.getBoundingClientRect();
  return (clientX - left) / width;
}

/** The timeline's pointer handlers: a drag scrubs, or on the ruler pans; a pinch or the wheel zooms. */
export function useGestures({ day, view, onZoom, onHover, onScrub, onSeek }: Options) {
  const pointers = useRef(new Map<number, number>()).current;
  const gesture = useRef<Gesture | null>(null);

  const timeUnder = ({ currentTarget }: Event, x: number) =>
    clamp(timeAt(view, fractionAlong(currentTarget, x)), Math.ceil(view.start), Math.floor(view.end) - 1);

  function grip() {
    const [first = 0, other = first] = pointers.values();
    return { middle: (first + other) / 2, spread: Math.max(Math.abs(first - other), 20) };
  }

  function hold(event: Event, x = grip().middle) {
    gesture.current = { kind: "hold", time: timeUnder(event, x), length: lengthOf(view), spread: grip().spread };
    onScrub(null);
  }

  function release(event: PointerEvent, completed: boolean) {
    if (!pointers.delete(event.pointerId)) return;
    const kind = gesture.current?.kind;
    gesture.current = null;
    if (pointers.size > 0) hold(event);
    else if (completed && kind !== "hold") onSeek(timeUnder(event, event.clientX));
    onScrub(null);
  }

  return {
    onPointerDown(event: PointerEvent & { currentTarget: Element }) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event.clientX);
      onHover(null);
      const onRuler = event.target instanceof Element && event.target.closest(".ruler") !== null;
      if (pointers.size > 1) hold(event);
      else gesture.current = { kind: "press", from: event.clientX, onRuler };
    },
    onPointerMove(event: PointerEvent) {
      const now = gesture.current;
      if (!now || !pointers.has(event.pointerId)) {
        if (event.pointerType !== "touch") onHover(timeUnder(event, event.clientX));
        return;
      }
      pointers.set(event.pointerId, event.clientX);
      if (now.kind === "hold") {
        const { middle, spread } = grip();
        onZoom(zoomTo(day, (now.length * now.spread) / spread, now.time, fractionAlong(event.currentTarget, middle)));
      } else if (now.kind === "scrub" || Math.abs(event.clientX - now.from) >= slopPixels) {
        now.kind = "scrub";
        if (now.onRuler) hold(event, now.from);
        else onScrub(timeUnder(event, event.clientX));
      }
    },
    onPointerUp: (event: PointerEvent) => release(event, true),
    onPointerCancel: (event: PointerEvent) => release(event, false),
    onPointerLeave: () => onHover(null),
    onWheel(event: WheelEvent) {
      event.preventDefault();
      const { deltaX, deltaY, deltaMode, shiftKey, ctrlKey, currentTarget, clientX } = event;
      const sideways = Math.abs(deltaX) > Math.abs(deltaY);
      const pixels = (sideways ? deltaX : deltaY) * (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : pixelsPerLine);
      const time = timeUnder(event, clientX);
      if (sideways || shiftKey) {
        onHover(null);
        onZoom(zoomTo(day, lengthOf(view), time, fractionAlong(currentTarget, clientX - pixels)));
        return;
      }
      // A pinch on a touchpad comes as small steps with Ctrl.
      const factor = Math.exp(clamp(pixels / (ctrlKey ? 100 : 300), -0.7, 0.7));
      onZoom(zoomTo(day, lengthOf(view) * factor, time, fractionAlong(currentTarget, clientX)));
    },
  };
}

import type { RefObject } from "preact";
import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../api/client.ts";
import type { Size } from "../overlay/geometry.ts";

/** A value of the browser's that changes with an event. `read` must not change between renders. */
export function useBrowserValue<T>(target: EventTarget, event: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useLayoutEffect(() => {
    const update = () => setValue(read());
    target.addEventListener(event, update);
    return () => target.removeEventListener(event, update);
  }, [target, event, read]);
  return value;
}

/** Whether a media query matches. */
export function useMedia(query: string): boolean {
  const list = useMemo(() => matchMedia(query), [query]);
  const matches = useCallback(() => list.matches, [list]);
  return useBrowserValue(list, "change", matches);
}

export function useSize(element: RefObject<Element | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) setSize({ width: entry.contentRect.width, height: entry.contentRect.height });
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

const tabVisible = () => !document.hidden;

/** Whether some of the element is on screen, in a visible tab. */
export function useVisible(element: RefObject<Element | null>): boolean {
  const [onScreen, setOnScreen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setOnScreen(entries.at(-1)?.isIntersecting ?? false));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return useBrowserValue(document, "visibilitychange", tabVisible) && onScreen;
}

/** The value, once it has stayed the same for a while. */
export function useSettled<T>(value: T, ms: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** The progress of a request that the user started. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError | null>(null);
  function run(action: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setError(null);
    void action()
      .catch((failure: unknown) => setError(asApiError(failure)))
      .finally(() => setBusy(false));
  }
  return { busy, error, run };
}

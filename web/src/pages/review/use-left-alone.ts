import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { second } from "../../time/period.ts";

const quietMs = 5 * second;
const signsOfUse = ["pointerdown", "pointermove", "keydown", "scroll"];

/** Calls `action`, if there is one, as soon as the page is at its top and nobody is about to choose a card. */
export function useWhenLeftAlone(page: RefObject<HTMLElement | null>, action: (() => void) | null): void {
  const lastUsed = useRef(-Infinity);
  useEffect(() => {
    const note = () => (lastUsed.current = performance.now());
    for (const sign of signsOfUse) document.addEventListener(sign, note, { capture: true, passive: true });
    return () => {
      for (const sign of signsOfUse) document.removeEventListener(sign, note, { capture: true });
    };
  }, []);

  useEffect(() => {
    if (!action) return;
    function check() {
      // On a touch screen, what was tapped last stays hovered.
      const aimedAt = matchMedia("(hover: hover)").matches ? ":hover, :focus-visible" : ":focus-visible";
      if (performance.now() - lastUsed.current < quietMs || scrollY + (page.current?.scrollTop ?? 0) > 0) return;
      if (!page.current?.querySelector(`[data-visit]:is(${aimedAt})`)) action?.();
    }
    check();
    const timer = setInterval(check, second);
    return () => clearInterval(timer);
  }, [page, action]);
}

import { useLayoutEffect, useRef, useState } from "preact/hooks";

/**
 * Takes files that are dropped anywhere in the window, and tells whether some are over it. Without a taker they are
 * turned away, since the browser would leave the page to open them.
 */
export function useFileDrop(onDrop: ((files: File[]) => void) | null): boolean {
  const [over, setOver] = useState(false);
  const depth = useRef(0);
  useLayoutEffect(() => {
    const stop = new AbortController();
    function on(name: "dragenter" | "dragleave" | "dragover" | "drop", handle: (data: DataTransfer) => void) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer);
        setOver(depth.current > 0);
      };
      addEventListener(name, listener, { signal: stop.signal });
    }
    // Each element under the pointer is entered before the last one is left.
    on("dragenter", () => depth.current++);
    on("dragleave", () => (depth.current = Math.max(0, depth.current - 1)));
    on("dragover", (data) => (data.dropEffect = onDrop ? "copy" : "none"));
    on("drop", (data) => {
      depth.current = 0;
      onDrop?.([...data.files]);
    });
    return () => stop.abort();
  }, [onDrop]);
  return over && onDrop !== null;
}

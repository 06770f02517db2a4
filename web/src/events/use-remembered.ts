import { useEffect, useState } from "preact/hooks";

const entryState = () => (history.state ?? {}) as Record<string, unknown>;

/** State that the browser's history keeps, so that Back and a reload find it as it was. */
export function useRemembered<T>(key: string, first: T) {
  const [value, setValue] = useState(() => (entryState()[key] as T | undefined) ?? first);
  useEffect(() => {
    const keep = () => history.replaceState({ ...entryState(), [key]: value }, "");
    keep();
    addEventListener("hashchange", keep);
    return () => removeEventListener("hashchange", keep);
  }, [key, value]);
  return [value, setValue] as const;
}

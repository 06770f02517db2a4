import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import { setup } from "../../api/setup.ts";
import type { Camera } from "../../api/types.ts";
import { parseRoute } from "../../route.ts";
import { type Backend, Editor } from "./editor.ts";

const retryMs = 3000;

/** The camera's id must not change while the component is mounted. */
export function useEditor(camera: Camera): Editor {
  const [, setVersion] = useState(0);
  const [editor] = useState(() => {
    const backend: Backend = {
      load: () => setup.settings(camera.id),
      save: (patch) => api.changeCamera(camera.id, patch),
    };
    return new Editor(camera, backend, () => setVersion((version) => version + 1));
  });
  useEffect(() => void editor.sync(), [editor, camera]);
  useEffect(() => {
    const timer = setInterval(() => editor.outage && void editor.sync(), retryMs);
    return () => {
      clearInterval(timer);
      // Whoever leaves during an outage has been asked. A save that was only under way may yet fail.
      if (editor.outage) return;
      void editor.failureAhead().then((error) => error && alert(`A change was not saved. ${error.message}`));
    };
  }, [editor]);
  return editor;
}

/** Asks before this camera's setup is left. A save that is under way goes on, unless the tab closes. */
export function useLeaveGuard(camera: string, { stuck, saving }: { stuck: boolean; saving: boolean }): void {
  useLayoutEffect(() => {
    const stop = new AbortController();
    let here = location.href;
    function askFirst() {
      const route = parseRoute(location.hash);
      if (route.page === "setup" && route.id === camera) here = location.href;
      else if (!confirm("Some changes are not saved. Leave, and lose them?")) history.pushState(null, "", here);
    }
    // It comes before the hashchange that turns the page, for links too.
    if (stuck) addEventListener("popstate", askFirst, { signal: stop.signal });
    if (stuck || saving) addEventListener("beforeunload", (event) => event.preventDefault(), { signal: stop.signal });
    return () => stop.abort();
  }, [camera, stuck, saving]);
}

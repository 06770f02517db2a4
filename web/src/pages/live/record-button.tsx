import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { Camera } from "../../api/types.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { useAction } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText } from "../../ui/notice.tsx";

/** Absent where there is nothing to start or stop. */
export function RecordButton({ camera: { id, enabled, recorder, sound_only } }: { camera: Camera }) {
  const { busy, error, run } = useAction();
  const [dismissed, setDismissed] = useState<Error | null>(null);
  if (recorder.mode === "continuous" || !((enabled && !sound_only) || recorder.manual)) return null;
  return (
    <>
      <button
        type="button"
        class="button quiet record"
        aria-label="Record"
        title={recorder.manual ? "Stop recording" : "Record"}
        aria-pressed={recorder.manual}
        aria-disabled={busy}
        onClick={() => run(() => api.record(id, !recorder.manual))}
      >
        <Icon name={recorder.manual ? "stop" : "record"} />
      </button>
      {error && error !== dismissed && (
        <Dialog title={`Recording did not ${recorder.manual ? "stop" : "start"}`} onClose={() => setDismissed(error)}>
          <ErrorText error={error} />
        </Dialog>
      )}
    </>
  );
}

import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Camera } from "../api/types.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { useAction } from "../ui/hooks.ts";
import { ErrorText } from "../ui/notice.tsx";
import { cameraName, placeError, type Source, sourceOf, sourcePatch } from "./source.ts";

/** Changes the source of the camera given, or adds a camera. */
export function SourceDialog({ camera, onClose }: { camera?: Camera; onClose: () => void }) {
  const [before] = useState(() => sourceOf(camera));
  const [typed, setTyped] = useState(before);
  const { busy, error, run } = useAction();
  const placed = error && placeError(error);

  const field = (key: keyof Source) => ({
    value: typed[key],
    onInput: (value: string) => setTyped((old) => ({ ...old, [key]: value })),
    error: placed?.field === key ? placed.message : undefined,
  });

  function submit(event: Event) {
    event.preventDefault();
    run(async () => {
      if (camera) await api.changeCamera(camera.id, sourcePatch(before, typed));
      else await api.addCamera(cameraName(typed), sourcePatch(before, typed));
      onClose();
    });
  }

  return (
    <Dialog title={camera ? "Change the source" : "New camera"} onClose={onClose}>
      <form onSubmit={submit} noValidate>
        {!camera && <Field label="Name" placeholder="gate" required {...field("id")} />}
        <Field
          label="URL"
          placeholder="rtsp://192.168.1.20/stream1"
          hint="An RTSP, RTSPS or HTTP MJPEG address. The camera's manual gives its path."
          required
          {...field("url")}
        />
        <div class="field-pair">
          <Field label="User" placeholder="Optional" {...field("username")} />
          <Field
            label="Password"
            placeholder={camera ? "Unchanged" : "Optional"}
            secret="new-password"
            {...field("password")}
          />
        </div>
        <Field
          label="Analysis stream"
          placeholder="Optional"
          hint="The URL of a smaller stream from the same camera. Analysing that one saves CPU."
          {...field("analysis_url")}
        />
        {placed?.field === null && <ErrorText error={error} />}
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button class="button primary" aria-disabled={busy}>
            {camera ? "Save" : "Add camera"}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

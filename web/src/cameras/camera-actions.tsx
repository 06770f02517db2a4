import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Camera } from "../api/types.ts";
import { href } from "../route.ts";
import { useRights } from "../session/rights.ts";
import { ConfirmDialog } from "../ui/form-dialog.tsx";
import { useAction } from "../ui/hooks.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { SourceDialog } from "./source/source-dialog.tsx";

function RemoveDialog({ camera, onClose }: { camera: Camera; onClose: () => void }) {
  async function remove() {
    await api.removeCamera(camera.id);
    location.replace(href({ page: "cameras" }));
  }
  return (
    <ConfirmDialog title={`Remove “${camera.id}”?`} action="Remove camera" onSubmit={remove} onClose={onClose}>
      Watchword stops watching it, and forgets its source, zones and lines. To keep those, choose Stop instead.
      <br />
      <br />
      Its footage is kept, for as long as it would have been and under the same privacy masks. Find it in History,
      under the camera's name. Delete footage, on that page, deletes it sooner.
    </ConfirmDialog>
  );
}

function Action({ icon, text, busy, onClick }: { icon: IconName; text: string; busy?: boolean; onClick: () => void }) {
  return (
    <button type="button" class="button" title={text} aria-disabled={busy} onClick={onClick}>
      <Icon name={icon} />
      <span class="wide-only">{text}</span>
    </button>
  );
}

export function CameraActions({ camera, children }: { camera: Camera; children?: ComponentChildren }) {
  const { owner } = useRights();
  const [dialog, setDialog] = useState<"source" | "remove" | null>(null);
  const { busy, error, run } = useAction();
  const close = () => setDialog(null);
  const toggle = () => run(() => api.changeCamera(camera.id, { enabled: !camera.enabled }));
  return (
    <div class="actions">
      <ErrorText error={error} />
      <Action
        icon={camera.enabled ? "pause" : "play"}
        text={camera.enabled ? "Stop" : "Start"}
        busy={busy}
        onClick={toggle}
      />
      {owner && <Action icon="edit" text="Change source" onClick={() => setDialog("source")} />}
      {owner && <Action icon="remove" text="Remove" onClick={() => setDialog("remove")} />}
      {children}
      {dialog === "source" && <SourceDialog camera={camera} onClose={close} />}
      {dialog === "remove" && <RemoveDialog camera={camera} onClose={close} />}
    </div>
  );
}

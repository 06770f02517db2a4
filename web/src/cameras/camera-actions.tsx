import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useRights } from "../accounts/rights.ts";
import { api } from "../api/client.ts";
import type { Camera } from "../api/types.ts";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { useAction } from "../ui/hooks.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { SourceDialog } from "./source-dialog.tsx";

function RemoveDialog({ camera, onClose }: { camera: Camera; onClose: () => void }) {
  const { busy, error, run } = useAction();
  async function remove() {
    await api.removeCamera(camera.id);
    location.replace(href({ page: "cameras" }));
  }
  return (
    <Dialog title={`Remove “${camera.id}”?`} onClose={onClose}>
      <p>Watchword stops watching it, and its source, zones and lines go with it. To keep them, choose Stop instead.</p>
      <ErrorText error={error} />
      <div class="actions">
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" class="button danger" aria-disabled={busy} onClick={() => run(remove)}>
          Remove camera
        </button>
      </div>
    </Dialog>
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
      <Action icon="edit" text="Change source" onClick={() => setDialog("source")} />
      {owner && <Action icon="remove" text="Remove" onClick={() => setDialog("remove")} />}
      {children}
      {dialog === "source" && <SourceDialog camera={camera} onClose={close} />}
      {dialog === "remove" && <RemoveDialog camera={camera} onClose={close} />}
    </div>
  );
}

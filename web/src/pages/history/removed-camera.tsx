import { useState } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { RemovedCamera } from "../../api/types.ts";
import { useRights } from "../../session/rights.ts";
import { momentText } from "../../time/wording.ts";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { Icon } from "../../ui/icon.tsx";

/** Says that the camera on show has been removed, and offers to delete what it recorded. */
export function RemovedCameraBar({ camera: { id, removed }, onDeleted }: { camera: RemovedCamera; onDeleted: () => void }) {
  const { owner } = useRights();
  const [asking, setAsking] = useState(false);
  return (
    <div class="removed-camera">
      <p class="hint">This camera was removed on {momentText(Date.parse(removed))}.</p>
      {owner && (
        <button type="button" class="button" onClick={() => setAsking(true)}>
          <Icon name="remove" />
          Delete footage
        </button>
      )}
      {asking && (
        <ConfirmDialog
          title={`Delete the footage of “${id}”?`}
          action="Delete footage"
          onSubmit={() => api.deleteFootage(id).then(onDeleted)}
          onClose={() => setAsking(false)}
        >
          All that this camera recorded, on any day, is deleted for good, except what is starred. Its events and counts
          stay.
        </ConfirmDialog>
      )}
    </div>
  );
}

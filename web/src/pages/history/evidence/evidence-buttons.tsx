import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../../../api/client.ts";
import type { Schemas } from "../../../api/types.ts";
import { useRights } from "../../../session/rights.ts";
import type { Period } from "../../../time/period.ts";
import { Dialog } from "../../../ui/dialog.tsx";
import { Icon } from "../../../ui/icon.tsx";
import { quotedList } from "../../../ui/wording.ts";
import { previewDeletion } from "./api.ts";
import { DeleteDialog } from "./delete-dialog.tsx";
import { ExportDialog } from "./export-dialog.tsx";
import { LinkDialog, ShareDialog } from "./share-dialog.tsx";

function PendingDialog({ nodes, onClose }: { nodes: string[]; onClose: () => void }) {
  return (
    <Dialog title="Not all is deleted yet" onClose={onClose}>
      <p>
        Some of it is still on {quotedList(nodes)}. It goes as soon as the node and its disk answer, without being asked
        again.
      </p>
      <div class="actions">
        <button type="button" class="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

interface Props {
  camera: string;
  range: Period;
  /** Runs a request, and shows its failure. */
  run: (action: () => Promise<void>) => void;
  onDeleted: () => void;
  /** Ends the row of buttons. */
  children: ComponentChildren;
}

/** Export, Share and Delete, with their dialogs. */
export function EvidenceButtons({ camera, range, run, onDeleted, children }: Props) {
  const { admin } = useRights();
  const [form, setForm] = useState<"export" | "share" | null>(null);
  const [link, setLink] = useState<Schemas["NewShare"] | null>(null);
  // What is confirmed is what was shown, though the selection may have moved since.
  const [deletion, setDeletion] = useState<{ camera: string; range: Period; loss: Schemas["RangeDeletion"] } | null>(null);
  const [pending, setPending] = useState<string[] | null>(null);
  const common = { camera, range, onClose: () => setForm(null) };

  async function offerDeletion() {
    const loss = await previewDeletion(camera, range);
    if (loss.stars > 0) throw new ApiError("A star keeps some of this range. Unstar it first, or move the ends.", 409);
    if (loss.footage_seconds + loss.events + loss.visits === 0) throw new ApiError("This range has nothing to delete.", 404);
    setDeletion({ camera, range, loss });
  }

  return (
    <div class="actions">
      <button type="button" class="button" onClick={() => setForm("export")}>
        <Icon name="download" />
        Export
      </button>
      {admin && (
        <>
          <button type="button" class="button" onClick={() => setForm("share")}>
            <Icon name="upload" />
            Share
          </button>
          <button type="button" class="button" onClick={() => run(offerDeletion)}>
            <Icon name="remove" />
            Delete
          </button>
        </>
      )}
      {children}
      {form === "export" && <ExportDialog {...common} />}
      {form === "share" && <ShareDialog {...common} onShared={setLink} />}
      {link && !form && <LinkDialog share={link} onClose={() => setLink(null)} />}
      {deletion && (
        <DeleteDialog
          {...deletion}
          onDeleted={(nodes) => (nodes.length > 0 ? setPending(nodes) : onDeleted())}
          onClose={() => setDeletion(null)}
        />
      )}
      {pending && !deletion && <PendingDialog nodes={pending} onClose={onDeleted} />}
    </div>
  );
}

import type { Schemas } from "../../../api/types.ts";
import type { Period } from "../../../time/period.ts";
import { CopyButton } from "../../../ui/copy-button.tsx";
import { Dialog } from "../../../ui/dialog.tsx";
import { Field } from "../../../ui/field.tsx";
import { FormDialog, useForm } from "../../../ui/form-dialog.tsx";
import { SelectField } from "../../../ui/select-field.tsx";
import { addShare } from "./api.ts";
import { expiryText, ShareList } from "./share-list.tsx";
import { periodText } from "./wording.ts";

const lifetimes: [hours: string, text: string][] = [
  ["1", "1 hour"],
  ["24", "1 day"],
  ["168", "1 week"],
  ["720", "30 days"],
  ["8760", "1 year"],
];

export function LinkDialog({ share: { url, expires }, onClose }: { share: Schemas["NewShare"]; onClose: () => void }) {
  const local = /^https?:\/\/(localhost|127\.|\[::1\])/.test(url);
  return (
    <Dialog title="Copy the link now" onClose={onClose}>
      <p>It is not shown again. Anyone who has it can watch and download this range until {expiryText(expires)}.</p>
      <code class="secret">{url}</code>
      {local && (
        <p class="hint">
          This address works only on the server itself. Set <code>alerts.public_url</code> to one that others can reach.
        </p>
      )}
      <div class="actions">
        <CopyButton text={url} />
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
  onShared: (share: Schemas["NewShare"]) => void;
  onClose: () => void;
}

export function ShareDialog({ camera, range, onShared, onClose }: Props) {
  const form = useForm({ hours: "168", note: "" });
  const submit = () => addShare(camera, range, 3600 * Number(form.typed.hours), form.typed.note.trim()).then(onShared);
  return (
    <FormDialog title="Share this range" form={form} action="Make link" onSubmit={submit} onClose={onClose}>
      <div>
        <p class="evidence-range">{periodText(range)}</p>
        <p class="hint">
          The link needs no account and plays only this range, with its sound. The footage is kept while the link works.
        </p>
      </div>
      <SelectField label="Works for" options={lifetimes} {...form.choice("hours")} />
      <Field label="Note" hint="Optional. It names the link in the list below." maxLength={200} {...form.text("note")} />
      <ShareList />
    </FormDialog>
  );
}

import { alerts } from "../../api/alerts.ts";
import { Card } from "../../ui/card.tsx";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import type { SectionProps } from "./section.ts";

function AddressDialog({ address, onClose }: { address: string; onClose: () => void }) {
  const form = useForm({ public_url: address });
  const save = () => alerts.change({ public_url: form.typed.public_url.trim() || null });
  return (
    <FormDialog title="Links in alerts" form={form} action="Save" onSubmit={save} onClose={onClose}>
      <Field label="Address" hint="The one at which a receiver can reach this server." {...form.text("public_url")} />
    </FormDialog>
  );
}

export function Links({ settings: { public_url }, open, done }: SectionProps) {
  const edit = () => open(<AddressDialog address={public_url ?? location.origin} onClose={done} />);
  return (
    <Card
      title="Links"
      about={
        public_url
          ? `An alert's links to its picture and clip begin with ${public_url}`
          : "An alert links to its picture and clip. Set this server's address to make those links whole."
      }
      action={
        <button type="button" class="button" onClick={edit}>
          Set address
        </button>
      }
    />
  );
}

import { alerts } from "../../api/alerts.ts";
import { Card } from "../../ui/card.tsx";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import type { SectionProps } from "./section.ts";

/** The server spells every length in seconds. */
const inDays = (length: string) => (parseFloat(length) % 86400 === 0 ? `${parseFloat(length) / 86400}d` : length);

function AddressDialog({ address, life, onClose }: { address: string; life: string; onClose: () => void }) {
  const form = useForm({ public_url: address, link_life: life });
  const { public_url, link_life } = form.typed;
  const save = () => alerts.change({ public_url: public_url.trim() || null, link_life: link_life.trim() || null });
  return (
    <FormDialog title="Links in alerts" form={form} action="Save" onSubmit={save} onClose={onClose}>
      <Field label="Address" hint="The one at which a receiver can reach this server." {...form.text("public_url")} />
      <Field
        label="Valid for"
        placeholder="7d"
        hint="How long a link opens its picture or clip without a login, such as 12h or 7d."
        {...form.text("link_life")}
      />
    </FormDialog>
  );
}

export function Links({ settings: { public_url, link_life }, open, done }: SectionProps) {
  const edit = () => open(<AddressDialog address={public_url ?? location.origin} life={inDays(link_life)} onClose={done} />);
  return (
    <Card
      title="Links"
      about={
        public_url
          ? `An alert's links to its picture and clip begin with ${public_url}, and need no login until they expire.`
          : "An alert links to its picture and clip. Set this server's address to make those links open on a phone."
      }
      action={
        <button type="button" class="button" onClick={edit}>
          Set address
        </button>
      }
    />
  );
}

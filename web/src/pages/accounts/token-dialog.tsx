import { useContext } from "preact/hooks";
import { accounts, type Priority, type User } from "../../api/accounts.ts";
import { ApiError, ifRemoved } from "../../api/client.ts";
import { capitalise } from "../../events/wording.ts";
import { CurrentSession } from "../../session/rights.ts";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { SelectField } from "../../ui/select-field.tsx";

const priorities: Priority[] = ["low", "normal", "high", "critical"];

/** Undefined for no limit. */
function limitIn(typed: string, most: number, param: string): number | undefined {
  const text = typed.trim();
  if (text === "") return undefined;
  if (/^\d+$/.test(text) && +text >= 1 && +text <= most) return +text;
  throw new ApiError(`Give a whole number from 1 to ${most.toLocaleString()}, or leave it empty.`, 400, param);
}

interface Props {
  users: User[];
  onMade: (secret: string) => void;
  onClose: () => void;
}

export function TokenDialog({ users, onMade, onClose }: Props) {
  const me = useContext(CurrentSession).user?.name;
  const form = useForm({
    label: "",
    user: me ?? users[0]?.name ?? "",
    max_priority: "normal" as Priority,
    requests_per_minute: "",
    minutes_per_month: "",
  });
  async function make() {
    const token = {
      ...form.typed,
      label: form.typed.label.trim(),
      requests_per_minute: limitIn(form.typed.requests_per_minute, 1e6, "requests_per_minute"),
      minutes_per_month: limitIn(form.typed.minutes_per_month, 1e8, "minutes_per_month"),
    };
    onMade(await accounts.addToken(token).catch(ifRemoved(`The account “${token.user}”`)));
  }
  return (
    <FormDialog title="New API token" form={form} action="Make token" onSubmit={make} onClose={onClose}>
      <Field label="Label" placeholder="Home Assistant" required {...form.text("label")} />
      <SelectField
        label="Acts as"
        options={users.map(({ name }) => [name, name])}
        hint="It has that account's role and cameras."
        {...form.choice("user")}
      />
      <SelectField
        label="Highest speech priority"
        options={priorities.map((priority) => [priority, capitalise(priority)])}
        hint="When the server is busy, a higher priority is transcribed first."
        {...form.choice("max_priority")}
      />
      <Field label="Requests a minute" placeholder="No limit" {...form.text("requests_per_minute")} />
      <Field
        label="Minutes of sound a month"
        placeholder="No quota"
        hint="Once it has had that much transcribed, it is refused until the next month begins in UTC."
        {...form.text("minutes_per_month")}
      />
    </FormDialog>
  );
}

export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Dialog title="Copy the token now" onClose={onClose}>
      <p>It is not shown again. Send it as “Authorization: Bearer …”, or use it as an OpenAI client's API key.</p>
      <code class="secret">{secret}</code>
      <div class="actions">
        <CopyButton text={secret} />
        <button type="button" class="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

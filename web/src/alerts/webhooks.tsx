import { useState } from "preact/hooks";
import { type AlertSettings, alerts } from "../api/alerts.ts";
import { momentText } from "../time/wording.ts";
import { AddButton, Badge, Card, Entry } from "../ui/card.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Field } from "../ui/field.tsx";
import { ConfirmDialog, FormDialog, useForm } from "../ui/form-dialog.tsx";
import { useAction } from "../ui/hooks.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { changes, newName } from "./patch.ts";
import type { SectionProps } from "./section.ts";
import { entryOf } from "./wording.ts";

const newSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;

interface Webhook {
  name: string;
  url: string;
}

function WebhookDialog({
  webhook,
  settings,
  onClose,
}: {
  webhook?: Webhook;
  settings: AlertSettings;
  onClose: () => void;
}) {
  const form = useForm(() => ({ name: "", url: webhook?.url ?? "", secret: webhook ? "" : newSecret() }));
  const { url, secret } = form.typed;
  async function save() {
    const name = webhook?.name ?? newName(form.typed.name, settings.webhooks);
    await alerts.change({ webhooks: { [name]: changes({ url: webhook?.url }, { url: url.trim(), secret }) } });
  }
  return (
    <FormDialog
      title={webhook ? `Change “${webhook.name}”` : "New webhook"}
      form={form}
      action={webhook ? "Save" : "Add webhook"}
      onSubmit={save}
      onClose={onClose}
    >
      {!webhook && <Field label="Name" placeholder="home" required {...form.text("name")} />}
      <Field label="URL" placeholder="http://192.168.1.5:8123/api/webhook/gate" required {...form.text("url")} />
      <Field
        label="Secret"
        placeholder={webhook && "Unchanged"}
        required={!webhook}
        hint="Each request is signed with it. Copy it for the receiver now: it is not shown again."
        {...form.text("secret")}
      />
      <div class="actions secret-actions">
        <button type="button" class="button" onClick={() => form.choice("secret").onChange(newSecret())}>
          Generate
        </button>
        {secret && <CopyButton text={secret} />}
      </div>
    </FormDialog>
  );
}

function WebhookEntry({ webhook, settings, status, open, done }: SectionProps & { webhook: Webhook }) {
  const { name, url } = webhook;
  const { pending = 0, last_error = null, last_success = null } = entryOf(status.webhooks, name) ?? {};
  const { busy, error, run } = useAction();
  const [tested, setTested] = useState<{ ok: boolean; error: string | null } | null>(null);

  async function test() {
    setTested(null);
    setTested(await alerts.test(name));
  }

  const edit = () => open(<WebhookDialog webhook={webhook} settings={settings} onClose={done} />);
  const remove = () =>
    open(
      <ConfirmDialog
        title={`Remove “${name}”?`}
        action="Remove webhook"
        onSubmit={() => alerts.change({ webhooks: { [name]: null } })}
        onClose={done}
      >
        It gets no more alerts, not even those that are waiting.
      </ConfirmDialog>,
    );

  const badge = last_error ? <Badge tone="bad">Failing</Badge> : last_success && <Badge tone="good">Working</Badge>;
  const actions = (
    <>
      <button type="button" class="button" aria-label={`Test ${name}`} aria-disabled={busy} onClick={() => run(test)}>
        Test
      </button>
      <IconButton icon="edit" label={`Change ${name}`} onClick={edit} />
      <IconButton icon="remove" label={`Remove ${name}`} onClick={remove} />
    </>
  );
  return (
    <Entry name={name} badge={badge} actions={actions}>
      <p>{url}</p>
      <p class="hint">
        {last_success
          ? `Last delivered ${momentText(Date.parse(last_success))}`
          : "Nothing delivered since the server started"}
        {pending > 0 && ` · ${pending} waiting`}
      </p>
      {last_error && !tested && <p class="error">{last_error}</p>}
      <p role="status" class={tested?.ok === false ? "error" : "hint"}>
        {busy && "Sending a test…"}
        {tested && (tested.ok ? "The test arrived." : `The test failed: ${tested.error ?? "no cause was given"}`)}
      </p>
      <ErrorText error={error} />
    </Entry>
  );
}

export function Webhooks(props: SectionProps) {
  const { settings, open, done } = props;
  const webhooks = Object.entries(settings.webhooks ?? {}).map(([name, { url }]) => ({ name, url }));
  return (
    <Card
      title="Webhooks"
      about="Each alert is posted as signed JSON, and tried again until it arrives."
      action={
        <AddButton text="Add webhook" onClick={() => open(<WebhookDialog settings={settings} onClose={done} />)} />
      }
    >
      {webhooks.length > 0 && (
        <ul>
          {webhooks.map((webhook) => (
            <WebhookEntry key={`${webhook.name} ${webhook.url}`} webhook={webhook} {...props} />
          ))}
        </ul>
      )}
    </Card>
  );
}

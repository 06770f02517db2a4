import { useEffect, useState } from "preact/hooks";
import { alerts, type WebhookStatus } from "../../api/alerts.ts";
import { sentence } from "../../api/refusal.ts";
import { momentText } from "../../time/wording.ts";
import { AddButton, Badge, Card, Entry } from "../../ui/card.tsx";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { useAction } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import type { SectionProps } from "./section.ts";
import { type NamedWebhook, services, WebhookDialog } from "./webhook-dialog.tsx";
import { entryOf } from "./wording.ts";

function deliveredText({ pending, last_success }: WebhookStatus): string {
  const last = last_success
    ? `Last delivered ${momentText(Date.parse(last_success))}`
    : "Nothing delivered since the server started";
  return pending > 0 ? `${last} · ${pending} waiting` : last;
}

/** A test's outcome lasts until the server has other news of the webhook, or stops answering. */
function useTest(name: string, known: WebhookStatus | undefined, reload: () => void) {
  const action = useAction();
  const [tested, setTested] = useState<{ ok: boolean; error: string | null } | null>(null);
  const fault = known?.last_error;
  useEffect(() => {
    if (fault !== null) setTested((old) => (old?.ok ? null : old));
  }, [fault, known?.pending]);
  useEffect(() => {
    if (fault === null) setTested((old) => (old?.ok ? old : null));
  }, [fault]);

  async function test() {
    setTested(null);
    setTested(await alerts.test(name).finally(reload));
  }
  return { ...action, tested, start: () => action.run(test), forget: () => setTested(null) };
}

function WebhookEntry({ webhook, status, open, done, reload }: SectionProps & { webhook: NamedWebhook }) {
  const { name, url, chat, preset = "webhook" } = webhook;
  const known = entryOf(status?.webhooks ?? {}, name);
  const { busy, error, tested, start, forget } = useTest(name, known, reload);

  function edit() {
    forget();
    open(<WebhookDialog webhook={webhook} onClose={done} />);
  }

  const remove = () =>
    open(
      <ConfirmDialog
        title={`Remove “${name}”?`}
        action="Remove receiver"
        onSubmit={() => alerts.change({ webhooks: { [name]: null } })}
        onClose={done}
      >
        It gets no more alerts, not even those that are waiting.
      </ConfirmDialog>,
    );

  const failing = tested?.ok === false || !!known?.last_error;
  const badge = !known ? (
    <Badge>Unknown</Badge>
  ) : failing ? (
    <Badge tone="bad">Failing</Badge>
  ) : (
    (known.last_success ?? tested?.ok) && <Badge tone="good">Working</Badge>
  );
  const actions = (
    <>
      <button type="button" class="button" aria-label={`Test ${name}`} aria-disabled={busy} onClick={start}>
        Test
      </button>
      <IconButton icon="edit" label={`Change ${name}`} onClick={edit} />
      <IconButton icon="remove" label={`Remove ${name}`} onClick={remove} />
    </>
  );
  return (
    <Entry name={name} badge={badge} actions={actions}>
      <p>
        {services[preset].name} · {chat ?? url}
      </p>
      {known && <p class="hint">{deliveredText(known)}</p>}
      {known?.last_error && known.last_error !== tested?.error && <p class="error">{sentence(known.last_error)}</p>}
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
  const webhooks = Object.entries(settings.webhooks).map(([name, webhook]) => ({ name, ...webhook }));
  return (
    <Card
      title="Receivers"
      about="ntfy, Telegram, Discord, Slack or any webhook. They get what the rules pick, tried again until it arrives."
      action={<AddButton text="Add receiver" onClick={() => open(<WebhookDialog onClose={done} />)} />}
    >
      {webhooks.length > 0 && (
        <ul>
          {webhooks.map((webhook) => (
            <WebhookEntry key={`${webhook.name} ${webhook.url ?? ""}`} webhook={webhook} {...props} />
          ))}
        </ul>
      )}
    </Card>
  );
}

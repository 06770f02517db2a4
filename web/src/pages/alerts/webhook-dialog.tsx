import { useId } from "preact/hooks";
import type { Preset, Webhook } from "../../api/alerts.ts";
import { ApiError } from "../../api/client.ts";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { Check } from "../../ui/picks.tsx";
import { SelectField } from "../../ui/select-field.tsx";
import { addEntry, changeEntry, changes } from "./patch.ts";

export type NamedWebhook = Webhook & { name: string };

export const services: Record<Preset, { name: string; example?: string; hint?: string }> = {
  webhook: { name: "Webhook", example: "http://192.168.1.5:8123/api/webhook/gate" },
  ntfy: {
    name: "ntfy",
    example: "https://ntfy.sh/a-long-secret-topic",
    hint: "Subscribe to the same topic in the ntfy app. Whoever knows the topic sees the pictures.",
  },
  telegram: { name: "Telegram" },
  discord: {
    name: "Discord",
    example: "https://discord.com/api/webhooks/…",
    hint: "In the channel's settings, under Integrations and Webhooks.",
  },
  slack: { name: "Slack", example: "https://hooks.slack.com/services/…", hint: "That of an incoming webhook." },
};

const presets = Object.entries(services).map(([preset, { name }]) => [preset as Preset, name] as const);

const newSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;

function headersOf(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  if (lines.some((line) => !line.includes(":"))) throw new ApiError("Write each header as Name: value.", 400);
  const split = (line: string) => [line.slice(0, line.indexOf(":")).trim(), line.slice(line.indexOf(":") + 1)] as const;
  return Object.fromEntries(lines.map(split));
}

interface LinesProps {
  label: string;
  hint: string;
  placeholder: string;
  value: string;
  onChange: (text: string) => void;
}

function LinesField({ label, hint, placeholder, value, onChange }: LinesProps) {
  const id = useId();
  return (
    <div class="field lines">
      <label for={id}>{label}</label>
      <textarea
        {...{ id, value, placeholder }}
        rows={2}
        spellcheck={false}
        autocapitalize="off"
        aria-describedby={`${id}-note`}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <p id={`${id}-note`} class="hint">
        {hint}
      </p>
    </div>
  );
}

export function WebhookDialog({ webhook, onClose }: { webhook?: NamedWebhook; onClose: () => void }) {
  const form = useForm(() => ({
    name: "",
    preset: webhook?.preset ?? "webhook",
    url: webhook?.url ?? "",
    secret: webhook ? "" : newSecret(),
    token: "",
    chat: webhook?.chat ?? "",
    headers: "",
    body: webhook?.body ?? "",
    updates: webhook?.updates,
  }));
  const { preset, url, secret, token, chat, headers, body, updates } = form.typed;
  const plain = preset === "webhook";
  const unchanged = webhook && "Unchanged";

  async function save() {
    const own = {
      webhook: { url: url.trim(), secret, body: body.replace(/\s*\n\s*/g, " ").trim() },
      ntfy: { preset, url: url.trim(), token },
      telegram: { preset, token, chat: chat.trim() },
      discord: { preset, url: url.trim() },
      slack: { preset, url: url.trim() },
    }[preset];
    const patch = changes<object>(webhook ?? {}, { ...own, updates });
    if (plain && headers.trim() !== "") patch.headers = headersOf(headers);
    await (webhook ? changeEntry("webhooks", webhook.name, patch) : addEntry("webhooks", form.typed.name, patch));
  }

  return (
    <FormDialog
      title={webhook ? `Change “${webhook.name}”` : "New receiver"}
      form={form}
      action={webhook ? "Save" : "Add receiver"}
      onSubmit={save}
      onClose={onClose}
    >
      {!webhook && <SelectField label="Service" options={presets} {...form.choice("preset")} />}
      {!webhook && <Field label="Name" placeholder={plain ? "home" : "phone"} required {...form.text("name")} />}
      {preset === "telegram" ? (
        <>
          <Field
            label="Bot token"
            placeholder={unchanged}
            required={!webhook}
            hint="Telegram's @BotFather gives one."
            {...form.text("token")}
          />
          <Field label="Chat" placeholder="123456789" required hint="The chat's id." {...form.text("chat")} />
        </>
      ) : (
        <Field
          label="URL"
          placeholder={services[preset].example}
          hint={services[preset].hint}
          required
          {...form.text("url")}
        />
      )}
      {preset === "ntfy" && <Field label="Access token" placeholder={unchanged ?? "Optional"} {...form.text("token")} />}
      {plain && (
        <>
          <Field
            label="Secret"
            placeholder={unchanged}
            hint="Each request is signed with it. Copy it for the receiver now: it is not shown again."
            {...form.text("secret")}
          />
          <div class="actions secret-actions">
            <button type="button" class="button" onClick={() => form.choice("secret").onChange(newSecret())}>
              Generate
            </button>
            {secret && <CopyButton text={secret} />}
          </div>
          <LinesField
            label="Headers"
            placeholder={unchanged ?? "Authorization: Bearer …"}
            hint="Optional, one on each line. They are not shown again."
            {...form.choice("headers")}
          />
          <LinesField
            label="Body"
            placeholder={'{"text": "{{summary}} {{link}}"}'}
            hint="Optional, in place of the usual JSON. It may hold {{summary}}, {{link}}, {{picture}}, {{clip}}, {{camera}} and {{words}}."
            {...form.choice("body")}
          />
        </>
      )}
      {preset !== "slack" && (
        <Check
          label={plain ? "Also post a visit's updates" : "Update the message with a better picture or the words"}
          value={updates ?? !plain}
          onChange={form.choice("updates").onChange}
        />
      )}
    </FormDialog>
  );
}

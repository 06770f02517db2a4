import { alerts, type Mqtt } from "../../api/alerts.ts";
import { ApiError, removedElsewhere } from "../../api/client.ts";
import { AddButton, Badge, Card, Entry } from "../../ui/card.tsx";
import { Field } from "../../ui/field.tsx";
import { ConfirmDialog, FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Check } from "../../ui/picks.tsx";
import { changes } from "./patch.ts";
import type { SectionProps } from "./section.ts";

function BrokerDialog({ mqtt, onClose }: { mqtt?: Mqtt; onClose: () => void }) {
  const before = { url: "", username: "", password: "", prefix: "", discovery: true, switches: false, ...mqtt };
  const form = useForm(before);
  // The server sends a saved password to no other address.
  const moved = mqtt !== undefined && form.typed.url.trim() !== mqtt.url;
  async function save() {
    const now = (await alerts.settings()).mqtt;
    if (mqtt && !now) throw removedElsewhere("The broker");
    if (now && now.url !== mqtt?.url) {
      throw new ApiError("Another broker has been set, perhaps in another tab. Close this form to see it.", 409);
    }
    const { url, username, prefix } = form.typed;
    const patch = changes(before, { ...form.typed, url: url.trim(), username: username.trim(), prefix: prefix.trim() });
    if (patch.username === null) patch.password = null;
    else if (moved) patch.password ??= null;
    await alerts.change({ mqtt: patch });
  }
  return (
    <FormDialog title="MQTT broker" form={form} action="Save" onSubmit={save} onClose={onClose}>
      <Field
        label="URL"
        placeholder="mqtt://192.168.1.5:1883"
        hint="Use mqtts:// for TLS."
        required
        {...form.text("url")}
      />
      <div class="field-pair">
        <Field label="User" placeholder="Optional" {...form.text("username")} />
        <Field
          label="Password"
          placeholder={!mqtt?.username ? "Optional" : moved ? "Type it again" : "Unchanged"}
          required={moved && !!mqtt.username && form.typed.username.trim() !== ""}
          secret="new-password"
          {...form.text("password")}
        />
      </div>
      <Field label="Topic prefix" placeholder="watchword" {...form.text("prefix")} />
      <Check label="Announce the cameras to Home Assistant" {...form.choice("discovery")} />
      <Check label="Let the broker's clients switch cameras and recording" {...form.choice("switches")} />
      {form.typed.switches && <p class="hint">Whoever can publish to the broker can then stop a camera, change the mode, snooze and raise a visit.</p>}
    </FormDialog>
  );
}

export function Broker({ settings: { mqtt }, status, open, done }: SectionProps) {
  const edit = () => open(<BrokerDialog mqtt={mqtt} onClose={done} />);
  const remove = () =>
    open(
      <ConfirmDialog
        title="Remove the broker?"
        action="Remove broker"
        onSubmit={() => alerts.change({ mqtt: null })}
        onClose={done}
      >
        Nothing more is published, and its login is forgotten.
      </ConfirmDialog>,
    );
  const { connected = false, error = null } = status?.mqtt ?? {};
  const badge = !status ? (
    <Badge>Unknown</Badge>
  ) : connected ? (
    <Badge tone="good">Connected</Badge>
  ) : (
    <Badge tone={error ? "bad" : "warn"}>{error ? "Not connected" : "Connecting"}</Badge>
  );
  return (
    <Card
      title="MQTT"
      about="Publishes alerts, events, counts and snapshots. Home Assistant finds them by itself."
      action={!mqtt && <AddButton text="Add broker" onClick={edit} />}
    >
      {mqtt && (
        <ul>
          <Entry
            name={mqtt.url}
            badge={badge}
            actions={
              <>
                <IconButton icon="edit" label="Change the broker" onClick={edit} />
                <IconButton icon="remove" label="Remove the broker" onClick={remove} />
              </>
            }
          >
            {status?.mqtt && <p class="hint">Topics begin with {status.mqtt.topic}/</p>}
            <p class="hint">Its clients {mqtt.switches ? "may switch cameras and recording" : "can switch nothing"}</p>
            {!connected && error && <p class="error">{error} (the server keeps trying)</p>}
          </Entry>
        </ul>
      )}
    </Card>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { alerts } from "../../../api/alerts.ts";
import { builtInModes, modes } from "../../../api/modes.ts";
import type { Camera } from "../../../api/types.ts";
import { useFetched } from "../../../api/use-fetched.ts";
import { capitalise } from "../../../events/wording.ts";
import { AddButton, Badge, Card, Entry } from "../../../ui/card.tsx";
import { ConfirmDialog } from "../../../ui/form-dialog.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { ErrorText, Notice } from "../../../ui/notice.tsx";
import { ModeEditor } from "./mode-editor.tsx";
import { alertsText, restrictionsText, scheduleText, withDefaults } from "./settings.ts";

const refreshMs = 2000;
const about = "The mode decides which visits are alerts, and can keep cameras from recording or listening.";

const load = () => Promise.all([alerts.settings(), modes.current()]);

export function ModesCard({ cameras }: { cameras: Camera[] }) {
  const { value, error, reload } = useFetched(load, refreshMs);
  const [dialog, setDialog] = useState<VNode | null>(null);
  if (!value) {
    return (
      <Card title="Modes" about={about}>
        {error ? <ErrorText error={error} /> : <Notice title="Loading the modes" />}
      </Card>
    );
  }
  const [settings, current] = value;
  const stated = new Map(Object.entries(settings.modes));
  const settingsOf = (name: string) => withDefaults(name, stated.get(name));

  function done() {
    setDialog(null);
    reload();
  }

  const edit = (name: string | null) =>
    setDialog(
      <ModeEditor name={name} settings={settingsOf(name ?? "")} cameras={cameras} timeZone={current.time_zone} onClose={done} />,
    );

  const remove = (name: string) =>
    setDialog(
      <ConfirmDialog
        title={`Remove “${capitalise(name)}”?`}
        action="Remove mode"
        onSubmit={() => alerts.change({ modes: { [name]: null } })}
        onClose={done}
      >
        {name === current.mode ? "It is on now, so Away takes its place." : "Its settings and its schedule are lost."}
      </ConfirmDialog>,
    );

  function entry(name: string) {
    const mode = settingsOf(name);
    const title = capitalise(name);
    const restrictions = restrictionsText(mode);
    const actions = (
      <>
        <IconButton icon="edit" label={`Change the mode ${title}`} onClick={() => edit(name)} />
        {!builtInModes.includes(name) && (
          <IconButton icon="remove" label={`Remove the mode ${title}`} onClick={() => remove(name)} />
        )}
      </>
    );
    return (
      <Entry key={name} name={title} badge={name === current.mode && !error && <Badge>On now</Badge>} actions={actions}>
        <p>{alertsText(mode)}</p>
        {restrictions && <p>{restrictions}</p>}
        {mode.schedule.length > 0 && (
          <p class="hint">
            Comes on {scheduleText(mode.schedule)}, {current.time_zone} time
          </p>
        )}
      </Entry>
    );
  }

  return (
    <>
      <Card title="Modes" about={about} action={<AddButton text="Add mode" onClick={() => edit(null)} />}>
        <ul>{current.modes.map(entry)}</ul>
      </Card>
      {dialog}
    </>
  );
}

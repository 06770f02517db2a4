import { useState } from "preact/hooks";
import { alerts } from "../../../api/alerts.ts";
import { ApiError, removedElsewhere } from "../../../api/client.ts";
import { builtInModes } from "../../../api/modes.ts";
import type { Camera } from "../../../api/types.ts";
import { capitalise } from "../../../events/wording.ts";
import { timeZone as browserZone } from "../../../time/wording.ts";
import { Field } from "../../../ui/field.tsx";
import { FormDialog, useForm } from "../../../ui/form-dialog.tsx";
import { Check, Picks } from "../../../ui/picks.tsx";
import { ScheduleField } from "../schedule-field.tsx";
import { type FullSettings, patchOf } from "./settings.ts";

/** `exists` keeps a patch from remaking a removed mode, or from changing one whose name is taken. */
async function save(name: string | null, typedName: string, patch: object) {
  const key = name ?? typedName.trim().toLowerCase();
  const taken = new ApiError(`“${capitalise(key)}” is taken. Choose another name.`, 409, "name");
  const builtIn = builtInModes.includes(key);
  if (key === "") throw new ApiError("Give it a name.", 400, "name");
  if (name === null && builtIn) throw taken;
  await alerts.change({ modes: { [key]: builtIn ? patch : { ...patch, exists: name !== null } } }).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.status !== 409 || error.param !== `modes.${key}`) throw error;
    throw name === null ? taken : removedElsewhere(`The mode “${capitalise(name)}”`);
  });
}

interface Props {
  /** Null for a new mode. */
  name: string | null;
  settings: FullSettings;
  cameras: Camera[];
  timeZone: string;
  onClose: () => void;
}

export function ModeEditor({ name, settings, cameras, timeZone, onClose }: Props) {
  const [before] = useState(settings);
  const form = useForm({ name: "", ...settings });
  const { name: typedName, ...typed } = form.typed;
  const ids = cameras.map(({ id }) => id);
  const watched = cameras.filter(({ id }) => typed.cameras.length === 0 || typed.cameras.includes(id));
  const schedule = form.choice("schedule");
  return (
    <FormDialog
      title={name === null ? "New mode" : `Change “${capitalise(name)}”`}
      form={form}
      action={name === null ? "Add mode" : "Save"}
      wide
      onSubmit={() => save(name, typedName, patchOf(before, typed))}
      onClose={onClose}
    >
      {name === null && <Field label="Name" placeholder="Holiday" required {...form.text("name")} />}
      <Picks
        label="Alert on"
        none="Nothing that is seen"
        options={cameras.flatMap(({ labels }) => labels)}
        textOf={capitalise}
        {...form.choice("labels")}
      />
      {typed.labels.length > 0 && (
        <>
          <Picks label="On cameras" none="Any" options={ids} {...form.choice("cameras")} />
          <Picks
            label="In zones"
            none="Anywhere"
            options={watched.flatMap(({ zones }) => Object.keys(zones ?? {}))}
            {...form.choice("zones")}
          />
          {typed.zones.length > 0 && <p class="hint">A camera that has none of these zones alerts anywhere in its view.</p>}
        </>
      )}
      <Check label="Alert on a doorbell or sensor" {...form.choice("triggers")} />
      <Check label="Alert on a watchword" {...form.choice("watchwords")} />
      <Picks label="Turn off" none="No camera" options={ids} {...form.choice("cameras_off")} />
      <Picks label="Do not record" none="No camera" options={ids} {...form.choice("no_recording")} />
      <Picks label="Do not listen to" none="No camera" options={ids} {...form.choice("no_listening")} />
      <Check
        label="Come on by a schedule"
        value={schedule.value.length > 0}
        onChange={(on) => schedule.onChange(on ? [{ from: "22:00", to: "06:00" }] : [])}
      />
      {schedule.value.length > 0 && (
        <>
          <ScheduleField {...schedule} />
          <p class="hint">
            These times are in {timeZone}.{browserZone !== timeZone && ` This browser is in ${browserZone}.`} Afterwards,
            the mode that was last chosen comes back.
          </p>
        </>
      )}
    </FormDialog>
  );
}

import { useState } from "preact/hooks";
import type { AlertSettings, Rule } from "../../api/alerts.ts";
import type { Camera } from "../../api/types.ts";
import { eventTypes } from "../../events/wording.ts";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { Check, Picks } from "../../ui/picks.tsx";
import { addEntry, changeEntry, changes } from "./patch.ts";
import { ScheduleField } from "./schedule-field.tsx";
import { typeName } from "./wording.ts";

function typedOf(rule: Rule) {
  const { cameras = [], types = [], labels = [], zones = [], lines = [], schedule = [], webhooks = [] } = rule;
  const { modes = [], push = false } = rule;
  const texts = { phrases: rule.phrases?.join(", ") ?? "", time_zone: rule.time_zone ?? "" };
  return { cameras, types, labels, zones, lines, schedule, webhooks, modes, push, ...texts, cooldown: rule.cooldown ?? "" };
}

function ruleOf(typed: ReturnType<typeof typedOf>): Rule {
  const phrases = typed.phrases.split(",").flatMap((phrase) => phrase.trim() || []);
  return { ...typed, phrases, time_zone: typed.time_zone.trim(), cooldown: typed.cooldown.trim() };
}

const usualTypes = ["visit", "health"] as const;
const isUsual = (type: string) => usualTypes.some((usual) => usual === type);

interface Props {
  /** Null for a new rule. */
  name: string | null;
  rule: Rule;
  settings: AlertSettings;
  cameras: Camera[];
  timeZone: string;
  onClose: () => void;
}

export function RuleDialog({ name, rule, settings, cameras, timeZone, onClose }: Props) {
  const [before] = useState(() => (name === null ? {} : ruleOf(typedOf(rule))));
  const wasPosted = rule.webhooks?.length !== 0;
  const form = useForm({ name: "", posted: wasPosted, ...typedOf(rule) });
  const { name: typedName, posted, ...typed } = form.typed;
  const webhooks = Object.keys(settings.webhooks);
  const watched = cameras.filter(({ id }) => typed.cameras.length === 0 || typed.cameras.includes(id));
  const shapes = (kind: "zones" | "lines") => watched.flatMap((camera) => Object.keys(camera[kind] ?? {}));
  const modes = [...new Set(["home", "away", "night", ...Object.keys(settings.modes)])];
  const [raw, setRaw] = useState(typed.types.length === 0 || typed.types.some((type) => !isUsual(type)));
  const ofVisits = typed.types.includes("visit");
  const labels = watched.flatMap((camera) => camera.labels);

  async function save() {
    const patch = changes(before, ruleOf(typed));
    if (patch.push === false) patch.push = null;
    // Unlike the other lists, an empty one means none.
    if (!posted) patch.webhooks = [];
    else if (!wasPosted) patch.webhooks ??= null;
    await (name === null ? addEntry("rules", typedName, patch) : changeEntry("rules", name, patch));
  }

  return (
    <FormDialog
      title={name === null ? "New rule" : `Change “${name}”`}
      form={form}
      action={name === null ? "Add rule" : "Save"}
      wide
      onSubmit={save}
      onClose={onClose}
    >
      {name === null && <Field label="Name" placeholder="Someone at night" required {...form.text("name")} />}
      <Picks label="Cameras" none="Any" options={cameras.map(({ id }) => id)} {...form.choice("cameras")} />
      <Picks
        label="Tell me of"
        none="Every raw event, which is several for each visitor"
        options={raw ? [...usualTypes, ...eventTypes] : [...usualTypes]}
        textOf={typeName}
        {...form.choice("types")}
      />
      <Check label="Show raw events, such as entering a zone" value={raw} onChange={setRaw} />
      <Picks label="Labels" none={ofVisits ? "Those that the mode makes alerts" : "Any"} options={labels} {...form.choice("labels")} />
      <Picks label="Zones" none="Anywhere" options={shapes("zones")} {...form.choice("zones")} />
      <Picks label="Lines" none="Anywhere" options={shapes("lines")} {...form.choice("lines")} />
      <Field
        label="Phrases"
        placeholder="Optional"
        hint="Heard on a transcribed camera. Put commas between them."
        {...form.text("phrases")}
      />
      <Picks label="Modes" none="Those that alert" options={modes} {...form.choice("modes")} />
      <ScheduleField {...form.choice("schedule")} />
      {typed.schedule.length > 0 && (
        <Field
          label="Time zone"
          placeholder={timeZone}
          hint={`Unless you name another, it is ${timeZone}, and this browser's is ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`}
          {...form.text("time_zone")}
        />
      )}
      <Field
        label="Cool-down"
        placeholder="30s"
        hint={
          ofVisits
            ? "How long the same visitor must be gone to alert again, such as 5m. Anyone else always alerts."
            : "How long the rule keeps quiet after an alert, such as 10s or 5m."
        }
        {...form.text("cooldown")}
      />
      <Check label="Also notify devices, beyond the alerts that they always get" {...form.choice("push")} />
      {webhooks.length > 0 && <Check label="Send to receivers" {...form.choice("posted")} />}
      {posted && <Picks label="Receivers" none="All" options={webhooks} {...form.choice("webhooks")} />}
    </FormDialog>
  );
}

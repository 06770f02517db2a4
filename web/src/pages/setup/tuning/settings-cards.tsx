import type { Loop, Tuning } from "../../../api/setup.ts";
import type { Stats } from "../../../api/types.ts";
import { Card } from "../../../ui/card.tsx";
import { Check, Picks } from "../../../ui/picks.tsx";
import { SelectField } from "../../../ui/select-field.tsx";
import type { Editor } from "../editor.ts";
import { KnobField, Origin } from "./knob-field.tsx";
import { gapKnob, type Knob, loopKnobs, motionKnobs } from "./knobs.ts";
import { tunableAt } from "./tunable.ts";

const models = ["auto", "yolox-nano", "yolox-tiny", "yolox-s", "detr-resnet-50"];
const loops = {
  region: { title: "Region loop", about: "Runs the model on crops of what moves. It names most things." },
  sweep: { title: "Sweep", about: "Runs the model on the whole picture, for what is too small or slow for motion." },
};

interface Props {
  editor: Editor;
  tuning: Tuning;
}

function Knobs({ editor, tuning, knobs }: Props & { knobs: Knob[] }) {
  return knobs.map((knob) => (
    <KnobField key={knob.label} knob={knob} tunable={tunableAt<number>(editor, tuning, knob.path)} />
  ));
}

function LabelsCard({ editor, tuning }: Props) {
  const { value, inherited } = tunableAt<string[]>(editor, tuning, ["labels"]);
  const set = (labels: string[] | null) => void editor.change({ labels });
  const offered = [...inherited, "unknown"];
  const others = tuning.labels.filter((label) => !offered.includes(label) && !value.includes(label)).sort();
  const own = value.toSorted().join() !== inherited.toSorted().join();
  return (
    <Card
      title="Labels"
      about="Pick “unknown” to hear of any other thing that moves."
      action={<Origin label="Labels" own={own} inherited="the usual" onReset={() => set(null)} />}
    >
      <Picks label="Raise events for" none="Nothing" options={offered} value={value} onChange={set} />
      {others.length > 0 && (
        <select
          aria-label="Add a label"
          value=""
          onChange={({ currentTarget }) => set([...value, currentTarget.value])}
        >
          <option value="">Add a label…</option>
          {others.map((label) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      )}
    </Card>
  );
}

function LoopCard({ editor, tuning, loop, stats }: Props & { loop: Loop; stats: Stats | null }) {
  const enabled = tunableAt<boolean>(editor, tuning, ["detector", loop, "enabled"]);
  const model = tunableAt<string>(editor, tuning, ["detector", loop, "model"]);
  // The camera may name one model for both loops.
  const usual = model.own ? model.inherited : tuning.effective.detector[loop].model;
  const stage = stats?.stages.find(({ name, camera }) => name === `detect.${loop}` && camera === editor.camera.id);
  // Only the node that runs the camera has its figures.
  const cost =
    stage && (stage.completed ? `A run takes about ${Math.round(stage.run_ms.p50)} ms. ` : "It has not run yet. ");
  return (
    <Card
      {...loops[loop]}
      action={
        <Check
          label="On"
          value={enabled.value}
          onChange={(on) => void enabled.set(on === enabled.inherited ? null : on)}
        />
      }
    >
      {enabled.value && (
        <>
          <Knobs editor={editor} tuning={tuning} knobs={loopKnobs(loop)} />
          <SelectField
            label="Model"
            value={model.own ? model.value : ""}
            options={[
              ["", `Inherited (${usual})`],
              ...[...new Set(model.own ? [...models, model.value] : models)].map((name) => [name, name] as const),
            ]}
            hint={`${cost ?? ""}A model that the server lacks is downloaded.`}
            onChange={(name) => void model.set(name || null)}
          />
        </>
      )}
    </Card>
  );
}

export function SettingsCards({ stats, ...props }: Props & { stats: Stats | null }) {
  return (
    <>
      <Card title="Motion" about="Changes apply at once, to this camera alone, and it stays connected.">
        <Knobs {...props} knobs={motionKnobs} />
      </Card>
      <LabelsCard {...props} />
      <Card title="Tracking">
        <Knobs {...props} knobs={[gapKnob]} />
      </Card>
      <LoopCard {...props} loop="region" stats={stats} />
      <LoopCard {...props} loop="sweep" stats={stats} />
    </>
  );
}

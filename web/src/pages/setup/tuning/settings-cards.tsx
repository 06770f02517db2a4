import { useState } from "preact/hooks";
import type { Loop, Tuning } from "../../../api/setup.ts";
import type { Stats } from "../../../api/types.ts";
import { Card } from "../../../ui/card.tsx";
import { Check, Picks } from "../../../ui/picks.tsx";
import { SelectField } from "../../../ui/select-field.tsx";
import type { Editor } from "../editor.ts";
import { valueAt } from "../merge-patch.ts";
import { modelLabels } from "../shapes/shapes.ts";
import { KnobField, Origin } from "./knob-field.tsx";
import { gapKnob, type Knob, loopKnobs, motionKnobs, objectKnobs } from "./knobs.ts";
import { ownTunable, tunableAt } from "./tunable.ts";

const models = ["auto", "yolox-nano", "yolox-tiny", "yolox-s", "picodet-s", "detr-resnet-50"];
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

function ObjectCard({ editor }: { editor: Editor }) {
  const [chosen, setChosen] = useState("");
  const labels = modelLabels(editor.camera);
  const label = labels.includes(chosen) ? chosen : labels[0];
  if (label === undefined) return null;
  const isLimited = (each: string) => objectKnobs(each).some(([{ path }]) => valueAt(editor.camera, path) !== undefined);
  return (
    <Card title="Size and score" about="A detection outside its label's limits is dropped.">
      <SelectField
        label="Limits of"
        value={label}
        options={labels.map((each) => [each, isLimited(each) ? `${each} (limited)` : each])}
        onChange={setChosen}
      />
      {objectKnobs(label).map(([knob, usual]) => (
        <KnobField key={knob.path.join(".")} knob={knob} tunable={ownTunable(editor, knob.path, usual)} />
      ))}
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
      <ObjectCard editor={props.editor} />
      <Card title="Tracking">
        <Knobs {...props} knobs={[gapKnob]} />
      </Card>
      <LoopCard {...props} loop="region" stats={stats} />
      <LoopCard {...props} loop="sweep" stats={stats} />
    </>
  );
}

import { useCallback } from "preact/hooks";
import { alerts } from "../../../api/alerts.ts";
import { useFetched } from "../../../api/use-fetched.ts";
import { heading } from "../../../events/wording.ts";
import { useRights } from "../../../session/rights.ts";
import { minute } from "../../../time/period.ts";
import { Picks } from "../../../ui/picks.tsx";
import { SelectField } from "../../../ui/select-field.tsx";
import type { Editor } from "../editor.ts";
import { type Path, patchAt, valueAt } from "../merge-patch.ts";
import { TextSetting } from "../text-setting.tsx";
import { crossesItself } from "./outline.ts";
import { isMask, type Kind, maskedLabel, modelLabels, type Shape } from "./shapes.ts";
import type { Sketch } from "./use-sketch.ts";

export const purposes: Record<Kind, string> = {
  zone: "Raises an event when something enters, stays or leaves. A thing is where its feet are, so draw on the ground.",
  line: "Raises an event when something crosses, and counts each way. Draw it on the ground, with room on both sides.",
  motion: "Ignores movement, such as a tree, a road or the camera's clock. The picture stays as it is.",
  privacy: "Blacks out a part of the picture, such as a neighbour's window. Nothing there is detected.",
  label: "Ignores one label where its feet are, such as cars on the road. Other labels are still reported there.",
};

export function PrivacyCover() {
  return (
    <p class="hint">
      It is black for everyone, in live video, pictures, History and downloads. The server encodes the video again for
      that, which costs CPU. The files on its disk stay as they came, and the camera cannot be steered.
    </p>
  );
}

/** The alert rules that name this shape. */
function useRulesOf(camera: string, { kind, name }: Shape): string[] {
  const { owner } = useRights();
  const load = useCallback(async () => (owner ? await alerts.settings() : null), [owner]);
  return Object.entries(useFetched(load, minute).value?.rules ?? {})
    .filter(([, { cameras }]) => !cameras?.length || cameras.includes(camera))
    .filter(([, rule]) => rule[kind === "zone" ? "zones" : "lines"]?.includes(name))
    .map(([rule]) => `“${rule}”`);
}

function NameField({ camera, shape, sketch }: { camera: string; shape: Shape; sketch: Sketch }) {
  const rules = useRulesOf(camera, shape);
  return (
    <TextSetting
      label="Name"
      value={shape.name}
      hint={rules.length > 0 ? `Alerts use this name. After a change, mend ${rules.join(", ")} too.` : undefined}
      onCommit={(name) => sketch.rename(shape, name)}
    />
  );
}

function DwellField({ editor, path }: { editor: Editor; path: Path }) {
  const dwell = valueAt(editor.camera, path) as string | undefined;
  return (
    <TextSetting
      label="Report a stay after"
      value={dwell ?? ""}
      placeholder="Never"
      hint="Such as 10s or 2m. It raises one more event for each visit that lasts this long."
      onCommit={(text) => editor.change(patchAt(path, text || null))}
    />
  );
}

function LabelsField({ editor, path }: { editor: Editor; path: Path }) {
  return (
    <Picks
      label="Only for"
      none="Any label"
      options={editor.camera.labels}
      value={(valueAt(editor.camera, path) ?? []) as string[]}
      onChange={(labels) => void editor.change(patchAt(path, labels.length > 0 ? labels : null))}
    />
  );
}

export function ShapeDetails({ editor, sketch, shape }: { editor: Editor; sketch: Sketch; shape: Shape }) {
  const { kind, name, points } = shape;
  return (
    <div class="shape-details">
      <p class="hint">{purposes[kind]}</p>
      {crossesItself(points) && <p class="error">The outline crosses itself. Move a point to untangle it.</p>}
      {!isMask(kind) && <NameField camera={editor.camera.id} shape={shape} sketch={sketch} />}
      {kind === "zone" && <DwellField editor={editor} path={["zones", name, "dwell"]} />}
      {kind === "line" && (
        <div class="with-button">
          <p class="hint">
            The arrow, {heading(name, "left_to_right", editor.camera)}, is <code>left_to_right</code> in alerts.
          </p>
          <button type="button" class="button" onClick={() => sketch.reshape(shape, points.toReversed())}>
            Turn round
          </button>
        </div>
      )}
      {!isMask(kind) && <LabelsField editor={editor} path={[`${kind}s`, name, "labels"]} />}
      {kind === "label" && (
        <SelectField
          label="Ignore"
          value={maskedLabel(shape)}
          options={[...new Set([...modelLabels(editor.camera), maskedLabel(shape)])].map((label) => [label, label])}
          onChange={(label) => sketch.relabel(shape, label)}
        />
      )}
      {kind === "privacy" && <PrivacyCover />}
    </div>
  );
}

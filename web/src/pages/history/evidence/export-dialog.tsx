import { api, ApiError } from "../../../api/client.ts";
import { useFetched } from "../../../api/use-fetched.ts";
import { lengthOf, minute, type Period, second } from "../../../time/period.ts";
import { saveUrl } from "../../../ui/download.ts";
import { FormDialog, useForm } from "../../../ui/form-dialog.tsx";
import { Check, Picks } from "../../../ui/picks.tsx";
import { SelectField } from "../../../ui/select-field.tsx";
import { clock } from "../../../ui/wording.ts";
import { exportUrl } from "./api.ts";
import { periodText } from "./wording.ts";

const speeds = [5, 10, 30, 60, 300, 1200];

export function ExportDialog({ camera, range, onClose }: { camera: string; range: Period; onClose: () => void }) {
  const form = useForm({ cameras: [camera], timestamps: false, speed: "0" });
  const known = useFetched(api.cameras, minute).value?.cameras.map(({ id }) => id) ?? [];
  const seconds = lengthOf(range) / second;
  const lapses = speeds
    .filter((speed) => seconds >= speed)
    .map((speed) => [String(speed), `${speed} times as fast (up to ${clock(Math.round(seconds / speed))})`] as const);

  async function submit() {
    if (form.typed.cameras.length === 0) throw new ApiError("Choose at least one camera.", 400);
    saveUrl(await exportUrl(range, { ...form.typed, speed: Number(form.typed.speed) }), "watchword.zip");
  }

  return (
    <FormDialog title="Export this range" form={form} action="Download ZIP" onSubmit={submit} onClose={onClose}>
      <div>
        <p class="evidence-range">{periodText(range)}</p>
        <p class="hint">
          The ZIP holds the video as it was recorded, what was said, and a manifest with times and checksums. Privacy
          masks are painted in.
        </p>
      </div>
      <Picks label="Cameras" options={known} {...form.choice("cameras")} />
      <Check label="Add a copy with the time drawn in" {...form.choice("timestamps")} />
      <SelectField
        label="Time-lapse"
        options={[["0", "None"], ...lapses]}
        hint="Copies are made as they download, which takes longer."
        {...form.choice("speed")}
      />
    </FormDialog>
  );
}

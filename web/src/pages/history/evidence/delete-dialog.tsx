import type { Schemas } from "../../../api/types.ts";
import { parsePeriod, type Period } from "../../../time/period.ts";
import { FormDialog, useForm } from "../../../ui/form-dialog.tsx";
import { clock, counted } from "../../../ui/wording.ts";
import { deleteRange } from "./api.ts";
import { periodText } from "./wording.ts";

interface Props {
  camera: string;
  range: Period;
  /** What the server says would go. */
  loss: Schemas["RangeDeletion"];
  /** Gets the nodes that have yet to delete their part. */
  onDeleted: (pending: string[]) => void;
  onClose: () => void;
}

export function DeleteDialog({ camera, range, loss, onDeleted, onClose }: Props) {
  const submit = () => deleteRange(camera, range).then(({ pending }) => onDeleted(pending));
  return (
    <FormDialog title="Delete this range?" form={useForm({})} action="Delete" danger onSubmit={submit} onClose={onClose}>
      <p class="evidence-range">
        <bdi>{camera}</bdi>, {periodText(parsePeriod(loss.from, loss.to))}
      </p>
      <ul class="evidence-loss">
        <li>{loss.footage_seconds > 0 ? `${clock(Math.ceil(loss.footage_seconds))} of footage` : "No footage"}</li>
        <li>
          {counted(loss.visits, "visit")} and {counted(loss.events, "event")}, with their words and pictures
        </li>
        {loss.shares > 0 && <li>{counted(loss.shares, "share link")} to it</li>}
      </ul>
      <p>
        This cannot be undone.{" "}
        <span class="hint">
          Video is cut at keyframes, so these times may be a little wider than your range. A visit that reaches into it
          goes as a whole, though its other footage stays.
        </span>
      </p>
    </FormDialog>
  );
}

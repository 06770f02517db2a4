import { useState } from "preact/hooks";
import { addStar, removeStar } from "../../api/history.ts";
import type { Star } from "../../api/types.ts";
import type { Period } from "../../time/period.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Field } from "../../ui/field.tsx";
import { useAction } from "../../ui/hooks.ts";
import { ErrorText } from "../../ui/notice.tsx";

interface Props {
  onChanged: () => void;
  onClose: () => void;
}

export function StarDialog({ camera, range, onChanged, onClose }: Props & { camera: string; range: Period }) {
  const [note, setNote] = useState("");
  const { busy, error, run } = useAction();
  function submit(event: Event) {
    event.preventDefault();
    run(() => addStar(camera, range, note.trim()).then(onChanged).then(onClose));
  }
  return (
    <Dialog title="Star this range" onClose={onClose}>
      <form onSubmit={submit}>
        <p>Starred footage is never pruned.</p>
        <Field label="Note" hint="Optional. It names the star in the list." value={note} onInput={setNote} />
        <ErrorText error={error} />
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class="button primary" aria-disabled={busy}>
            Star
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function UnstarDialog({ star, onChanged, onClose }: Props & { star: Star }) {
  const { busy, error, run } = useAction();
  const remove = () => run(() => removeStar(star.id).then(onChanged).then(onClose));
  return (
    <Dialog title={star.note ? `Unstar “${star.note}”?` : "Unstar this range?"} onClose={onClose}>
      <p>Its footage is then pruned like any other, which may be at once if it is old.</p>
      <ErrorText error={error} />
      <div class="actions">
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" class="button danger" aria-disabled={busy} onClick={remove}>
          Unstar
        </button>
      </div>
    </Dialog>
  );
}

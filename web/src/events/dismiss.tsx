import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import type { Camera, CameraEvent } from "../api/types.ts";
import { useAction } from "../ui/hooks.ts";
import { ErrorText } from "../ui/notice.tsx";
import { withArticle } from "../ui/wording.ts";

const isListed = (event: CameraEvent, { dismissed = [] }: Camera) =>
  dismissed.some(({ label, box }) => label === event.label && box.join() === event.box?.join());

/** "This is not a person", and the way back. Absent for an event that is about no labelled thing. */
export function Dismiss({ event, camera }: { event: CameraEvent; camera: Camera }) {
  const [dismissed, setDismissed] = useState(() => isListed(event, camera));
  const { busy, error, run } = useAction();
  if (!event.label || event.label === "unknown") return null;
  const thing = withArticle(event.label);
  const toggle = () => run(() => api.dismiss(event.id, !dismissed).then(() => setDismissed(!dismissed)));
  return (
    <div class="dismiss">
      <p class="hint" role="status">
        {dismissed
          ? `Silenced while it stays at this spot. ${thing.replace("a", "A")} that comes or goes is still reported.`
          : "If the model is wrong about something that stands still, you can silence it at this spot."}
      </p>
      <button type="button" class="button" aria-disabled={busy} onClick={toggle}>
        {dismissed ? "Undo" : `This is not ${thing}`}
      </button>
      <ErrorText error={error} />
    </div>
  );
}

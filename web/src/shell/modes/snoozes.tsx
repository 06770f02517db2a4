import { modes, type Snooze } from "../../api/modes.ts";
import { useRights } from "../../session/rights.ts";
import { nearMomentText } from "../../time/wording.ts";
import { useAction } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import type { ModeProps } from "./use-mode.ts";

function SnoozeRow({ snooze: { camera, until }, reload }: { snooze: Snooze; reload: () => void }) {
  const { admin, owner } = useRights();
  const { busy, error, run } = useAction();
  return (
    <li>
      <Icon name="silenced" />
      <p>
        <strong>{camera === null ? "All cameras" : <bdi>{camera}</bdi>}</strong> snoozed until{" "}
        {nearMomentText(Date.parse(until))}
      </p>
      {(camera === null ? owner : admin) && (
        <button
          type="button"
          class="button quiet"
          aria-label={`End the snooze of ${camera ?? "all cameras"}`}
          aria-disabled={busy}
          onClick={() => run(() => modes.snooze(camera, 0).then(reload))}
        >
          End
        </button>
      )}
      <ErrorText error={error} />
    </li>
  );
}

/** Silence must not pass for a quiet day, so this is above every page. */
export function SnoozeList({ mode: { snoozes }, reload }: ModeProps) {
  if (snoozes.length === 0) return null;
  return (
    <ul class="snoozes" aria-label="Snoozes">
      {snoozes.map((snooze) => (
        <SnoozeRow key={snooze.camera ?? ""} snooze={snooze} reload={reload} />
      ))}
    </ul>
  );
}

import { useState } from "preact/hooks";
import { alerts } from "../../api/alerts.ts";
import { modes } from "../../api/modes.ts";
import type { Camera } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { capitalise } from "../../events/wording.ts";
import { useRights } from "../../session/rights.ts";
import { minute } from "../../time/period.ts";
import { nearMomentText } from "../../time/wording.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { useAction } from "../../ui/hooks.ts";
import { ErrorText } from "../../ui/notice.tsx";
import { Check } from "../../ui/picks.tsx";
import { SelectField } from "../../ui/select-field.tsx";
import { SnoozeList } from "./snoozes.tsx";
import type { ModeProps } from "./use-mode.ts";

const snoozeMinutes = [30, 60, 2 * 60, 8 * 60, 24 * 60];

function ModeChoice({ mode, reload }: ModeProps) {
  const { error, run } = useAction();
  const settings = useFetched(alerts.settings, minute).value;
  const hasSchedules = Object.values(settings?.modes ?? {}).some(({ schedule = [] }) => schedule.length > 0);
  const choose = (name: string, held: boolean) => run(() => modes.choose(name, held).then(reload));
  return (
    <section aria-label="All modes">
      <h3>Mode</h3>
      <div class="mode-choices">
        {mode.modes.map((name) => (
          <button
            key={name}
            type="button"
            class={name === mode.mode ? "button primary" : "button"}
            aria-pressed={name === mode.mode}
            onClick={() => name !== mode.mode && choose(name, false)}
          >
            <bdi>{capitalise(name)}</bdi>
          </button>
        ))}
      </div>
      {(hasSchedules || mode.held) && (
        <Check label="Keep until I change it" value={mode.held} onChange={(held) => choose(mode.mode, held)} />
      )}
      <p class="hint">
        {mode.since && `${mode.scheduled ? "On by its schedule" : "On"} since ${nearMomentText(Date.parse(mode.since))}. `}
        {hasSchedules && (mode.held ? "No schedule will replace it. " : "The next schedule to begin replaces it. ")}
        The mode decides which visits are alerts.
      </p>
      <ErrorText error={error} />
    </section>
  );
}

interface Props extends ModeProps {
  title: string;
  cameras: Camera[];
  /** The camera to offer first. */
  camera: string | null;
  onClose: () => void;
}

export function ModeDialog({ title, cameras, camera, onClose, ...props }: Props) {
  const { owner } = useRights();
  const { busy, error, run } = useAction();
  const options = cameras.map(({ id }): [string, string] => [id, id]);
  if (owner) options.unshift(["", "All cameras"]);
  const [wanted, setWanted] = useState(camera);
  const [chosen] = options.find(([id]) => id === wanted) ?? options[0] ?? [""];
  const snooze = (minutes: number) => run(() => modes.snooze(chosen || null, minutes).then(props.reload).then(onClose));
  return (
    <Dialog title={title} onClose={onClose}>
      <section aria-label="Snooze">
        <SelectField label="Snooze" value={chosen} options={options} onChange={setWanted} />
        <div class="mode-choices" role="group" aria-label="For how long">
          {snoozeMinutes.map((minutes) => (
            <button key={minutes} type="button" class="button" aria-disabled={busy} onClick={() => snooze(minutes)}>
              {minutes < 60 ? `${minutes} min` : `${minutes / 60} h`}
            </button>
          ))}
        </div>
        <p class="hint">No alerts are sent meanwhile. Recording goes on, and visits still appear in Review.</p>
        <ErrorText error={error} />
        <SnoozeList {...props} />
      </section>
      {owner && <ModeChoice {...props} />}
    </Dialog>
  );
}

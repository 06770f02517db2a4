import { useState } from "preact/hooks";
import { builtInModes, modes } from "../../api/modes.ts";
import type { Camera } from "../../api/types.ts";
import { capitalise } from "../../events/wording.ts";
import { useRights } from "../../session/rights.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { useAction } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import { ModeDialog } from "./mode-dialog.tsx";
import type { ModeProps } from "./use-mode.ts";

/** The header has room for one of the user's own modes: that which is on, or else the first. */
function ModeButtons({ mode, reload }: ModeProps) {
  const { busy, error, run } = useAction();
  const [dismissed, setDismissed] = useState<Error | null>(null);
  const own = [mode.mode, ...mode.modes].find((name) => !builtInModes.includes(name));
  // To choose the same again would let go of a mode that is held.
  const choose = (name: string) => name !== mode.mode && run(() => modes.choose(name).then(reload));
  return (
    <>
      <div class="mode-buttons" role="group" aria-label="Mode" aria-busy={busy}>
        {[...builtInModes, ...(own === undefined ? [] : [own])].map((name) => (
          <button key={name} type="button" aria-pressed={name === mode.mode} onClick={() => choose(name)}>
            {name === mode.mode && mode.held && <Icon name="lock" />}
            <bdi>{capitalise(name)}</bdi>
          </button>
        ))}
      </div>
      {error && error !== dismissed && (
        <Dialog title="The mode did not change" onClose={() => setDismissed(error)}>
          <ErrorText error={error} />
        </Dialog>
      )}
    </>
  );
}

interface Props extends ModeProps {
  cameras: Camera[];
  /** The camera that is open. */
  camera: string | null;
}

export function ModeSwitch({ cameras, camera, ...props }: Props) {
  const { admin, owner } = useRights();
  const [open, setOpen] = useState(false);
  const snoozed = props.mode.snoozes.length > 0;
  const label = owner ? "Snooze and modes" : "Snooze";
  return (
    <div class="mode-switch">
      {owner ? (
        <ModeButtons {...props} />
      ) : (
        <p class="pill">
          Mode: <bdi>{capitalise(props.mode.mode)}</bdi>
        </p>
      )}
      {admin && (
        <button
          type="button"
          class="button quiet snooze"
          aria-label={label}
          title={label}
          data-tone={snoozed ? "warn" : undefined}
          onClick={() => setOpen(true)}
        >
          <Icon name={snoozed ? "silenced" : "snooze"} />
        </button>
      )}
      {open && <ModeDialog {...props} title={label} cameras={cameras} camera={camera} onClose={() => setOpen(false)} />}
    </div>
  );
}

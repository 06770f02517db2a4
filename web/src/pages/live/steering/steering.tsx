import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../../../api/client.ts";
import { type Preset, type Ptz, ptzOf, type PtzStatus } from "../../../api/ptz.ts";
import { causeText, TrustButton } from "../../../cameras/certificate.tsx";
import { ResumeButtons } from "../../../cameras/suspension.tsx";
import { useRights } from "../../../session/rights.ts";
import { AddButton } from "../../../ui/card.tsx";
import { Field } from "../../../ui/field.tsx";
import { ConfirmDialog, FormDialog, useForm } from "../../../ui/form-dialog.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { ErrorText } from "../../../ui/notice.tsx";
import { Pad } from "./pad.tsx";

function PresetDialog({ ptz, onClose }: { ptz: Ptz; onClose: () => void }) {
  const form = useForm({ name: "" });
  const save = () => ptz.save(form.typed.name.trim());
  return (
    <FormDialog title="Save this view" form={form} action="Save" onSubmit={save} onClose={onClose}>
      <Field label="Name" placeholder="Gate" hint="The camera keeps it as a preset." required {...form.text("name")} />
    </FormDialog>
  );
}

/** The pad and the presets of a camera that has an ONVIF address. Absent if it turns out to be fixed. */
export function Steering({ camera, masked, suspended }: { camera: string; masked: boolean; suspended: boolean }) {
  const { owner } = useRights();
  const ptz = useMemo(() => ptzOf(camera), [camera]);
  const [status, setStatus] = useState<PtzStatus | null>(null);
  const [error, setError] = useState<ApiError | null>(null);
  const [speed, setSpeed] = useState(0.5);
  const [dialog, setDialog] = useState<Preset | "new" | null>(null);
  const onOutcome = useCallback((failure: unknown) => setError(failure ? asApiError(failure) : null), []);

  // Never repeated unasked: a camera locks an account after a few wrong logins.
  const reload = useCallback(() => {
    setError(null);
    ptz.status().then(setStatus, onOutcome);
  }, [ptz, onOutcome]);
  useEffect(reload, [reload]);

  function close() {
    setDialog(null);
    reload();
  }

  if (!status) {
    return (
      <section class="steering" aria-label="Steering">
        {error ? (
          <div class="unavailable">
            <p role="alert">
              <strong>Steering is not available.</strong>{" "}
              {owner
                ? "Check its address and login under Change source."
                : "Ask an admin of all cameras to check its address and login."}
              <br />
              <span class="error">{causeText(error.message)}</span>
            </p>
            <TrustButton error={error.message} onTrusted={reload} />
            <button type="button" class="button" onClick={reload}>
              Try again
            </button>
          </div>
        ) : (
          <p class="hint">Asking the camera how it can move…</p>
        )}
      </section>
    );
  }
  if (!status.pan_tilt && !status.zoom) return null;
  if (masked) {
    return (
      <section class="steering" aria-label="Steering">
        <p>
          <strong>Steering is locked.</strong> Moving the camera would show what its privacy masks hide. To steer it,
          delete them under Set up, and set masks in the camera itself.
        </p>
      </section>
    );
  }

  return (
    <section class="steering" aria-label="Steering">
      <Pad ptz={ptz} status={status} speed={speed} onOutcome={onOutcome} />
      <div class="steering-side">
        <div class="steering-tools">
          <label class="speed">
            Speed
            <input
              type="range"
              min={0.1}
              max={1}
              step={0.1}
              value={speed}
              onInput={({ currentTarget }) => setSpeed(currentTarget.valueAsNumber)}
            />
          </label>
          <AddButton text="Save this view" onClick={() => setDialog("new")} />
        </div>
        <div class="presets" role="group" aria-label="Presets">
          {status.presets.map((preset) => (
            <span key={preset.token} class="preset">
              <button
                type="button"
                class="button quiet"
                onClick={() => void ptz.recall(preset).then(() => onOutcome(null), onOutcome)}
              >
                <bdi>{preset.name || preset.token}</bdi>
              </button>
              <IconButton
                icon="close"
                label={`Delete ${preset.name || preset.token}`}
                onClick={() => setDialog(preset)}
              />
            </span>
          ))}
        </div>
        <ErrorText error={error && new Error(causeText(error.message))} />
        <TrustButton error={error?.message ?? null} onTrusted={reload} />
        {suspended && (
          <div class="suspended">
            <p class="hint">Zones and lines are suspended while it is away from home.</p>
            <ResumeButtons camera={camera} />
          </div>
        )}
        {!error && !suspended && <p class="hint">Hold to move. That suspends zones and lines until the camera is home.</p>}
      </div>
      {dialog === "new" && <PresetDialog ptz={ptz} onClose={close} />}
      {dialog && dialog !== "new" && (
        <ConfirmDialog
          title={`Delete “${dialog.name}”?`}
          action="Delete preset"
          onSubmit={() => ptz.remove(dialog)}
          onClose={close}
        >
          It is deleted from the camera, so other programs lose it too.
        </ConfirmDialog>
      )}
    </section>
  );
}

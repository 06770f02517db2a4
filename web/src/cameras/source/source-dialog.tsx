import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError, api, asApiError } from "../../api/client.ts";
import { type OnvifOffer, setup } from "../../api/setup.ts";
import type { Camera, Recorder } from "../../api/types.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Field } from "../../ui/field.tsx";
import { useAction } from "../../ui/hooks.ts";
import { ErrorText } from "../../ui/notice.tsx";
import { Check } from "../../ui/picks.tsx";
import { causeText, TrustButton } from "../certificate.tsx";
import { RecordField } from "../record-field.tsx";
import { TestResults, useConnectionTest } from "./connection-test.tsx";
import { Discovery } from "./discovery.tsx";
import { cameraName, formError, passwordNeeded, type Source, sourceLogin, sourceOf, sourcePatch } from "./source.ts";
import { sourceFrom, StreamChoice } from "./stream-choice.tsx";
import { suggest } from "./streams.ts";

interface Props {
  /** The camera to change. With none, one is added. */
  camera?: Camera;
  onAdded?: (id: string) => void;
  onClose: () => void;
}

/** For admins of all cameras. */
export function SourceDialog({ camera, onAdded, onClose }: Props) {
  const [before] = useState(() => sourceOf(camera));
  const [typed, setTyped] = useState(before);
  const [byOnvif, setByOnvif] = useState(false);
  const [address, setAddress] = useState(before.onvif_url);
  const [offer, setOffer] = useState<OnvifOffer | null>(null);
  const [record, setRecord] = useState<Recorder["mode"]>("events");
  const [noPassword, setNoPassword] = useState(false);
  const [transcribe, setTranscribe] = useState(true);
  const { busy, error, run } = useAction();
  const test = useConnectionTest(before, typed);
  const form = useRef<HTMLFormElement>(null);
  const listing = byOnvif && !offer;
  const soundOnly = test.results[0]?.probe?.sound_only ?? false;
  const fill = (fields: Partial<Source>) => setTyped((old) => ({ ...old, ...fields }));

  // The form may be taller than the screen.
  const news = test.results.length + Number(test.results.length > 0 && !test.busy);
  useEffect(() => {
    if (news > 0) form.current?.querySelector(".probes")?.scrollIntoView({ block: "nearest" });
  }, [news]);
  useEffect(() => {
    form.current?.querySelector(":scope > .error")?.scrollIntoView({ block: "nearest" });
  }, [error]);

  const fieldsShown = new Set<string | null>();
  function field(key: keyof Source) {
    fieldsShown.add(key);
    return {
      value: typed[key],
      onInput: (value: string) => fill({ [key]: value }),
      error: error?.param === key ? error : undefined,
    };
  }

  async function listStreams() {
    if (address.trim() === "") throw new ApiError("Give the camera's address, or find it on the network.", 400);
    const found = await setup.streams(address.trim(), sourceLogin(before, typed));
    const { main, sub } = suggest(found.ok ? found.streams : []);
    if (!main) throw new ApiError(found.error ?? "The camera lists no streams. Add it by its stream address.", 400);
    const fields = sourceFrom(found, main, sub);
    setOffer(found);
    fill(fields);
    void test.start({ ...typed, ...fields });
  }

  async function save() {
    if (camera) await api.changeCamera(camera.id, { ...(noPassword && { password: null }), ...sourcePatch(before, typed) });
    else {
      const id = cameraName(typed);
      await api.addCamera(id, { url: typed.url.trim(), ...sourcePatch(before, typed), ...(soundOnly ? { transcribe } : { record }) });
      onAdded?.(id);
    }
    onClose();
  }

  function submit(event: Event) {
    event.preventDefault();
    run(() =>
      (listing ? listStreams() : save()).catch((failure: unknown) => {
        throw formError(asApiError(failure), typed);
      }),
    );
  }

  function changeAddress(value: string) {
    setAddress(value);
    setOffer(null);
  }

  function changeWay(onvif: boolean) {
    setByOnvif(onvif);
    setOffer(null);
  }

  return (
    <Dialog title={camera ? "Change the source" : "New camera"} onClose={onClose}>
      <form ref={form} class="source-form" onSubmit={submit} noValidate>
        {!camera && <Field label="Name" placeholder="gate" required {...field("id")} />}
        <div class="switcher" role="group" aria-label="How to reach it">
          <button type="button" aria-pressed={!byOnvif} onClick={() => changeWay(false)}>
            Stream address
          </button>
          <button type="button" aria-pressed={byOnvif} onClick={() => changeWay(true)}>
            ONVIF
          </button>
        </div>
        {byOnvif ? (
          <>
            <Field
              label="Camera address"
              placeholder="192.168.1.20"
              hint="Add the port if it is not 80. The camera then lists its streams."
              required
              value={address}
              onInput={changeAddress}
            />
            {listing && <Discovery onPick={({ url }) => changeAddress(url)} />}
          </>
        ) : (
          <Field
            label="URL"
            placeholder="rtsp://192.168.1.20/stream1"
            hint="An RTSP, RTSPS or HTTP MJPEG address, or HLS or Icecast for sound alone. The camera's manual gives its path."
            required
            {...field("url")}
          />
        )}
        <div class="field-pair">
          <Field label="User" placeholder="Optional" {...field("username")} />
          <Field
            label="Password"
            placeholder={camera && !byOnvif ? "Unchanged" : "Optional"}
            secret="new-password"
            {...field("password")}
          />
        </div>
        {(noPassword || error === passwordNeeded) && (
          <Check label="It needs no password at this address" value={noPassword} onChange={setNoPassword} />
        )}
        {byOnvif && offer && <StreamChoice offer={offer} source={typed} onChange={fill} />}
        {!byOnvif && (
          <Field
            label="Analysis stream"
            placeholder="Optional"
            hint="The URL of a smaller stream from the same camera. Analysing that one saves CPU."
            {...field("analysis_url")}
          />
        )}
        {!byOnvif && (camera !== undefined || typed.onvif_profile !== "") && (
          <Field
            label="Steering address"
            placeholder="Optional"
            hint="For pan, tilt and zoom, such as 192.168.1.20:8000. It is the camera's ONVIF address."
            {...field("onvif_url")}
          />
        )}
        {!camera && !listing && !soundOnly && <RecordField value={record} onChange={setRecord} />}
        {!camera && soundOnly && <Check label="Transcribe its sound" value={transcribe} onChange={setTranscribe} />}
        <TestResults results={listing ? [] : test.results} onTrusted={() => void test.start(typed)} />
        {error && !fieldsShown.has(error.param) && <ErrorText error={new Error(causeText(error.message))} />}
        <TrustButton error={error?.message ?? null} onTrusted={() => run(listStreams)} />
        <div class="actions">
          {!listing && (
            <button
              type="button"
              class="button test"
              disabled={typed.url.trim() === ""}
              aria-disabled={test.busy}
              onClick={() => test.busy || void test.start(typed)}
            >
              Test connection
            </button>
          )}
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button class="button primary" aria-disabled={busy}>
            {listing ? (busy ? "Asking the camera…" : "List streams") : camera ? "Save" : "Add camera"}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

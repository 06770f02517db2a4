import type { Ref } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { SpeechOffer } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { Icon, type IconName } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { byteSize, timeSpan } from "../../ui/wording.ts";
import { OptionsForm } from "./options-form.tsx";
import { supportedOptions } from "./options.ts";
import { TranscriptView } from "./transcript-view.tsx";
import { endangered, historyLimit } from "./transcript.ts";
import { useFileDrop } from "./use-file-drop.ts";
import { useSpeechService } from "./use-speech-service.ts";
import type { Transcriber } from "./use-transcriber.ts";
import { phaseText, titleOf } from "./wording.ts";

interface ActionProps {
  icon: IconName;
  text: string;
  look?: "primary" | "danger";
  /** Without one the button is disabled, but keeps the focus. */
  onClick: (() => void) | null;
  element?: Ref<HTMLButtonElement>;
}

function Action({ icon, text, look, onClick, element }: ActionProps) {
  // The first click changes what the button does, so a double click would undo it.
  const click = ({ detail }: MouseEvent) => detail < 2 && onClick?.();
  return (
    <button ref={element} type="button" class={`button ${look ?? ""}`} aria-disabled={!onClick} onClick={click}>
      <Icon name={icon} />
      {text}
    </button>
  );
}

function History({ transcriber: { history, shown, show } }: { transcriber: Transcriber }) {
  return (
    <select
      aria-label="Recent transcripts"
      value={shown?.id}
      onChange={(event) => show(Number(event.currentTarget.value))}
    >
      {history.map((transcript) => (
        <option key={transcript.id} value={transcript.id}>
          {titleOf(transcript)}
          {transcript.unsaved && " (corrected)"}
        </option>
      ))}
    </select>
  );
}

function Desk({ offer, transcriber }: { offer: SpeechOffer; transcriber: Transcriber }) {
  const { history, running, shown } = transcriber;
  const picker = useRef<HTMLInputElement>(null);
  const fileButton = useRef<HTMLButtonElement>(null);
  const microphoneButton = useRef<HTMLButtonElement>(null);
  const [tooMany, setTooMany] = useState(false);
  const [asked, setAsked] = useState<{ file: File | null } | null>(null);
  const oldest = endangered(history);
  const options = supportedOptions(transcriber.options, offer.languages);
  const modelReady = offer.model.state === "ready";
  const free = !running && offer.model.state !== "failed";

  function start(file: File | null) {
    if (oldest) setAsked({ file });
    else begin(file);
  }

  function begin(file: File | null) {
    setTooMany(false);
    setAsked(null);
    // That button now ends the job, and the one that was pressed may be about to go.
    (file ? fileButton : microphoneButton).current?.focus();
    if (file) transcriber.sendFile(file, options, offer.max_upload_bytes);
    else transcriber.listen(options);
  }

  function take([file, ...others]: File[]) {
    if (others.length > 0) setTooMany(true);
    else if (file) start(file);
  }

  const dragging = useFileDrop(free ? take : null);
  const ifFree = (action: () => void) => (free ? action : null);
  const cancel: ActionProps = { icon: "close", text: "Cancel", onClick: transcriber.cancel };
  const choose: ActionProps = { icon: "upload", text: "Choose a file", onClick: ifFree(() => picker.current?.click()) };
  const speak: ActionProps = { icon: "microphone", text: "Speak", look: "primary", onClick: ifFree(() => start(null)) };
  const stop: ActionProps = { icon: "stop", text: "Stop", look: "danger", onClick: transcriber.stopListening };
  const endSpeaking = running?.phase === "finishing" ? cancel : stop;
  const again = (text: string) =>
    shown && <Action icon="again" text={text} onClick={ifFree(() => start(shown.file))} />;

  return (
    <main class={dragging ? "speech dragging" : "speech"}>
      <div class="toolbar">
        <h1>Speech</h1>
        {history.length > 1 && !running && <History transcriber={transcriber} />}
        <div class="actions">
          {shown?.file && shown.segments.length > 0 && !running && again("Redo")}
          <Action element={fileButton} {...(running?.file ? cancel : choose)} />
          <Action element={microphoneButton} {...(!running || running.file ? speak : endSpeaking)} />
        </div>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ currentTarget }) => {
            take([...(currentTarget.files ?? [])]);
            currentTarget.value = ""; // Or choosing the same file again would be no change.
          }}
        />
      </div>
      <OptionsForm
        options={options}
        languages={offer.languages}
        fallback={offer.language}
        locked={running !== undefined}
        onChange={transcriber.changeOptions}
      />
      {tooMany && (
        <p class="error" role="alert">
          Drop one file at a time. For many, use the command “watchword transcribe”.
        </p>
      )}
      <p class="unseen" aria-live="polite">
        {shown && phaseText(shown, modelReady)}
      </p>
      {shown ? (
        <TranscriptView
          key={shown.id}
          transcript={shown}
          languages={offer.languages}
          modelReady={modelReady}
          level={transcriber.level}
          onCorrect={transcriber.correct}
          again={again("Try again")}
        />
      ) : (
        <div class="transcript empty" onClick={choose.onClick ?? undefined}>
          {free ? (
            <Notice icon="upload" title="Drop or choose a file, or speak">
              <p>
                Any sound or video file, up to {byteSize(offer.max_upload_bytes)} and {timeSpan(offer.max_duration)}. It
                is transcribed on this server, and not kept.
              </p>
            </Notice>
          ) : (
            <Notice icon="warning" title="Nothing can be transcribed without a model" />
          )}
        </div>
      )}
      {asked && oldest && (
        <ConfirmDialog
          title={`Discard your corrections to “${titleOf(oldest)}”?`}
          action="Discard and go on"
          onSubmit={() => Promise.resolve(asked.file).then(begin)}
          onClose={() => setAsked(null)}
        >
          Only the last {historyLimit} transcripts are kept, and that one has not been downloaded since you corrected it.
        </ConfirmDialog>
      )}
    </main>
  );
}

export function SpeechPage({ server, transcriber }: { server: Server; transcriber: Transcriber }) {
  const { service, error } = useSpeechService(server);
  const { stopListening } = transcriber;
  // Nothing on the other pages would show that the microphone is on.
  useEffect(() => stopListening, [stopListening]);

  if (service?.enabled) return <Desk offer={service} transcriber={transcriber} />;
  return (
    <main>
      {service ? (
        <Notice icon="microphone" title="Speech is turned off">
          <p>
            Set <code>speech: {"{enabled: true}"}</code> in the server's configuration, then restart Watchword.
          </p>
        </Notice>
      ) : (
        <Notice title="Waiting for the server">{error && <p>{error.message}</p>}</Notice>
      )}
    </main>
  );
}

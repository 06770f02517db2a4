import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { loadStored, store } from "../../ui/storage.ts";
import type { Correction } from "./corrections.ts";
import { transcribeFile } from "./file-job.ts";
import { LiveJob } from "./live-job.ts";
import type { Options } from "./options.ts";
import { applyChange, isRunning, newTranscript, type Report, type Transcript, withNewest } from "./transcript.ts";

const storageKey = "watchword.speech";
const defaults: Options = { language: "", translate: false, prompt: "", speakers: "", keywords: "" };

/** Runs one job at a time, and keeps the transcripts. It outlives the page, so a file goes on behind the cameras. */
export function useTranscriber() {
  const [history, setHistory] = useState<Transcript[]>([]);
  const [shownId, show] = useState(0);
  const [options, setOptions] = useState(() => loadStored(storageKey, defaults));
  const job = useRef<{ report: Report; live?: LiveJob }>(null);
  const running = history.find(isRunning);
  const atStake = running !== undefined || history.some(({ unsaved }) => unsaved);

  useEffect(() => {
    if (!atStake) return;
    const askFirst = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, [atStake]);

  /** The signal is aborted as soon as the transcript ends, for whatever reason. */
  function begin(file: File | null, { translate }: Options) {
    job.current?.report({ phase: "cancelled" });
    const end = new AbortController();
    let transcript = newTranscript(Date.now(), file, translate);
    setHistory((old) => withNewest(old, transcript));
    show(transcript.id);
    const report: Report = (change) => {
      if (end.signal.aborted) return;
      transcript = applyChange(transcript, change);
      setHistory((old) => old.with(0, transcript));
      if (!isRunning(transcript)) end.abort();
    };
    return { report, signal: end.signal };
  }

  return {
    history,
    running,
    shown: history.find(({ id }) => id === shownId),
    show,
    options,
    changeOptions: (changed: Options) => {
      setOptions(changed);
      store(storageKey, { language: changed.language, speakers: changed.speakers });
    },
    sendFile(file: File, chosen: Options, maxBytes: number) {
      const { report, signal } = begin(file, chosen);
      job.current = { report };
      void transcribeFile(file, chosen, maxBytes, report, signal);
    },
    listen(chosen: Options) {
      const { report, signal } = begin(null, chosen);
      const live = new LiveJob(report, signal);
      job.current = { report, live };
      void live.start(chosen);
    },
    /** Changes the transcript that is shown, which must have ended. */
    correct: useCallback(
      (correction: Correction) => setHistory((old) => old.map((each) => (each.id === shownId ? correction(each) : each))),
      [shownId],
    ),
    cancel: () => job.current?.report({ phase: "cancelled" }),
    stopListening: useCallback(() => job.current?.live?.stop(), []),
    level: useCallback(() => job.current?.live?.level ?? 0, []),
  };
}

export type Transcriber = ReturnType<typeof useTranscriber>;

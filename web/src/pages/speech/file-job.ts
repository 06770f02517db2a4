import type { paths } from "../../api/schema.d.ts";
import type { Schemas } from "../../api/types.ts";
import { byteSize } from "../../ui/wording.ts";
import { EventStreamParser } from "./event-stream.ts";
import { type Options, optionFields } from "./options.ts";
import { httpProblem, lostConnection, type Problem, serverProblem, unreadableFile } from "./problems.ts";
import { withWords } from "./segments.ts";
import type { Change, Report } from "./transcript.ts";

const failure = (problem: Problem): Change => ({ phase: "failed", problem });

/** Reports a job's events. Those that tell the speakers are held back until all of them have come. */
function eventReader(report: Report): (event: Schemas["TranscriptEvent"]) => void {
  const labelled: Schemas["DiarizedSegment"][] = [];
  return (event) => {
    switch (event.type) {
      case "transcript.text.delta": {
        const { segments = [], words, reached, length } = event;
        report({ phase: "transcribing", segments: withWords(segments, words), reached, length });
        break;
      }
      case "transcript.text.segment":
        labelled.push(event);
        break;
      case "transcript.text.done": {
        const { language, duration, warnings, uncovered } = event;
        report({ phase: "done", language, length: duration, warnings, labelled, uncovered });
        break;
      }
      case "error":
        report(failure(serverProblem(event.error)));
    }
  };
}

/** A browser reports these as a lost connection if they are left to the upload. */
async function objectionTo(file: File, maxBytes: number): Promise<Problem | null> {
  if (file.size > maxBytes) {
    const sizes = `It has ${byteSize(file.size)}, and the server takes ${byteSize(maxBytes)}.`;
    return {
      title: "The file is too large",
      text: `${sizes} Send its sound alone, compressed, or raise speech.max_upload in the configuration.`,
    };
  }
  try {
    await file.slice(0, 1).arrayBuffer();
    return null;
  } catch {
    return unreadableFile;
  }
}

/** Reports until the phase is "done" or "failed". Aborting the signal cancels the job on the server too. */
export async function transcribeFile(
  file: File,
  options: Options,
  maxBytes: number,
  report: Report,
  signal: AbortSignal,
): Promise<void> {
  const objection = await objectionTo(file, maxBytes);
  if (objection) report(failure(objection));
  if (objection || signal.aborted) return;

  const form = new FormData();
  for (const [name, value] of optionFields(options)) form.append(name, value);
  form.append("response_format", "verbose_json");
  form.append("timestamp_granularities[]", "word");
  form.append("stream", "true");
  form.append("file", file);

  // Unlike fetch, this tells how an upload is going.
  const request = new XMLHttpRequest();
  const parser = new EventStreamParser();
  const take = eventReader(report);
  let read = 0;
  function readEvents() {
    if (request.status !== 200) return;
    const text = request.responseText.slice(read);
    read += text.length;
    for (const data of parser.push(text)) take(JSON.parse(data) as Schemas["TranscriptEvent"]);
  }

  request.upload.onprogress = ({ loaded, total }) => report({ sent: loaded / total });
  request.upload.onload = () => report({ phase: "transcribing" });
  request.onprogress = readEvents;
  request.onloadend = () => {
    readEvents();
    if (signal.aborted) return;
    const { status, responseText } = request;
    if (status === 0 || status === 200) report(failure(lostConnection));
    else report(failure(httpProblem(status, responseText, request.getResponseHeader("Retry-After"))));
  };
  signal.addEventListener("abort", () => request.readyState !== XMLHttpRequest.DONE && request.abort());
  const path: keyof paths = options.translate ? "/v1/audio/translations" : "/v1/audio/transcriptions";
  request.open("POST", path);
  request.send(form);
}

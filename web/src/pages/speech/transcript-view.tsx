import type { ComponentChildren } from "preact";
import { sentence } from "../../api/refusal.ts";
import type { Language } from "../../api/types.ts";
import { Banner } from "../../ui/banner.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Correct } from "./corrections.ts";
import { Exports } from "./exports.tsx";
import { LevelMeter } from "./level-meter.tsx";
import { Playback } from "./playback.tsx";
import { SegmentList } from "./segment-list.tsx";
import { Speakers } from "./speakers.tsx";
import { isRunning, type Transcript } from "./transcript.ts";
import { details, fractionDone, phaseText, titleOf } from "./wording.ts";

interface Props {
  transcript: Transcript;
  languages: Language[];
  modelReady: boolean;
  level: () => number;
  onCorrect: Correct;
  /** The button that runs it again. */
  again: ComponentChildren;
}

function NoWords({ transcript: { phase, problem }, again }: Pick<Props, "transcript" | "again">) {
  if (problem) {
    return (
      <div class="problem" role="alert">
        <Notice icon="warning" title={problem.title}>
          <p>{problem.text}</p>
          {again}
        </Notice>
      </div>
    );
  }
  switch (phase) {
    case "opening":
      return <Notice title="If the browser asks, allow the microphone" />;
    case "listening":
      return <Notice icon="microphone" title="Speak now" />;
    case "done":
      return (
        <Notice icon="activity" title="No speech was found">
          {again}
        </Notice>
      );
    case "cancelled":
      return (
        <Notice icon="close" title="Cancelled before any words came">
          {again}
        </Notice>
      );
    default:
      return <Notice title="The words appear here as they come" />;
  }
}

export function TranscriptView({ transcript, languages, modelReady, level, onCorrect, again }: Props) {
  const { file, phase, segments, partial, warnings, problem } = transcript;
  const hasWords = segments.length > 0 || partial !== null;
  // Until the end, words may still be joined or split by speaker.
  const correct = isRunning(transcript) ? null : onCorrect;
  const fraction = fractionDone(transcript);
  const state = phaseText(transcript, modelReady);
  return (
    <section class="transcript" aria-label="Transcript" data-phase={phase}>
      <div class="transcript-head">
        <div class="summary">
          <h2>
            <bdi>{titleOf(transcript)}</bdi>
          </h2>
          <p>
            <span class="state">{state}</span>
            {details(transcript, languages).map((text) => (
              <span key={text}>{text}</span>
            ))}
            {transcript.unsaved && <span class="unsaved">Corrections not downloaded</span>}
          </p>
        </div>
        {segments.some(({ words }) => words.length > 0) && <Exports transcript={transcript} correct={correct} />}
        <Speakers transcript={transcript} correct={correct} />
        {phase === "listening" && <LevelMeter read={level} />}
        {file && isRunning(transcript) && (
          // Without a value it shows activity alone.
          <progress key={fraction === null} aria-label={state} {...(fraction === null ? {} : { value: fraction })} />
        )}
      </div>
      {hasWords && problem && (
        <Banner warning title={problem.title}>
          <p>{problem.text} The words so far are kept.</p>
        </Banner>
      )}
      {warnings.map((warning) => (
        <Banner key={warning} warning title="Warning">
          <p>{sentence(warning)}</p>
        </Banner>
      ))}
      {!hasWords ? (
        <NoWords transcript={transcript} again={again} />
      ) : file ? (
        <Playback file={file} transcript={transcript} correct={correct} />
      ) : (
        <SegmentList transcript={transcript} player={null} correct={correct} />
      )}
    </section>
  );
}

import { useRef, useState } from "preact/hooks";
import { asApiError } from "../../api/client.ts";
import { sentence } from "../../api/refusal.ts";
import { type Probe, setup } from "../../api/setup.ts";
import { Badge } from "../../ui/card.tsx";
import { causeText, TrustButton } from "../certificate.tsx";
import { formError, type Source, sourceLogin } from "./source.ts";
import { formatText } from "./streams.ts";

interface Result {
  title: string;
  /** Null while it runs. */
  probe: Probe | null;
}

const subjectOf = ({ url, analysis_url, username, password }: Source) =>
  JSON.stringify([url, analysis_url, username, password]);

function probeOf(url: string, before: Source, typed: Source): Promise<Probe> {
  const failed = { ok: false, video: null, sound_only: false, audio: null, advice: [], picture: null };
  return setup
    .probe(url, sourceLogin(before, typed))
    .catch((error: unknown) => ({ ...failed, error: formError(asApiError(error), typed).message }));
}

/** Results are shown only while the form still says what was tested. */
export function useConnectionTest(before: Source, typed: Source) {
  const [test, setTest] = useState({ subject: "", results: [] as Result[] });
  const runs = useRef(0);
  const results = test.subject === subjectOf(typed) ? test.results : [];

  async function start(source: Source) {
    const run = ++runs.current;
    const subject = subjectOf(source);
    const done: Result[] = [];
    // In turn: cheap cameras allow few connections, and lock out after a few wrong logins.
    for (const [title, url] of Object.entries({
      "Viewed stream": source.url,
      "Analysed stream": source.analysis_url,
    })) {
      if (url.trim() === "") continue;
      setTest({ subject, results: [...done, { title, probe: null }] });
      const probe = await probeOf(url.trim(), before, source);
      if (run !== runs.current) return;
      done.push({ title, probe });
      setTest({ subject, results: [...done] });
      if (!probe.ok) return;
    }
  }

  return { results, busy: results.some(({ probe }) => !probe), start };
}

function Outcome({ title, probe, onTrusted }: Result & { onTrusted: () => void }) {
  if (!probe) {
    return (
      <div class="probe">
        <span class="spinner" />
        <p>Connecting to the {title.toLowerCase()}…</p>
      </div>
    );
  }
  const { ok, error, video, sound_only, audio, advice, picture } = probe;
  return (
    <div class="probe">
      {picture && <img src={picture} alt={`A picture from the ${title.toLowerCase()}`} />}
      <div>
        <strong>{title}</strong> <Badge tone={ok ? "good" : "bad"}>{ok ? "Works" : "Failed"}</Badge>
        {video && (
          <p>
            {formatText(video)} · {audio ? "with sound" : "no sound"}
          </p>
        )}
        {sound_only && <p>Sound only, with no picture · {audio?.toUpperCase()}</p>}
        {error && <p class="error">{sentence(causeText(error))}</p>}
        <TrustButton error={error} onTrusted={onTrusted} />
        {advice.map((text) => (
          <p key={text} class="hint">
            {text}
          </p>
        ))}
      </div>
    </div>
  );
}

export function TestResults({ results, onTrusted }: { results: Result[]; onTrusted: () => void }) {
  return (
    <div class="probes" role="status">
      {results.map((result) => (
        <Outcome key={result.title} {...result} onTrusted={onTrusted} />
      ))}
    </div>
  );
}

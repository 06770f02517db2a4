import { useCallback, useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import { ApiError } from "../../api/client.ts";
import { fetchFirstFootage, fetchFrame, fetchLastFootage } from "../../api/history.ts";
import type { Camera } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { href } from "../../route.ts";
import { hour, localRfc3339, parseMoment, type Period, second } from "../../time/period.ts";
import { momentText } from "../../time/wording.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { SelectField } from "../../ui/select-field.tsx";
import { parseQuestion, periodAround, queryOf, type Question, stayText, usualHold } from "./question.ts";
import { Results } from "./results.tsx";
import { SpotPicker } from "./spot-picker.tsx";
import { useSearch } from "./use-search.ts";

function TimeField({ label, value, onChange }: { label: string; value: number; onChange: (time: number) => void }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="datetime-local"
        step={1}
        value={localRfc3339(value).slice(0, 19)}
        onChange={(event) => {
          const time = parseMoment(event.currentTarget.value);
          if (time !== null) onChange(time);
        }}
      />
    </div>
  );
}

/** The recorded picture at a time or, in a gap, the last before it or else the first after. Null without footage. */
async function fetchPicture(camera: string, at: number | null) {
  if (camera === "") return null;
  const pictureAt = async (time: number) => ({ time, jpeg: await fetchFrame(camera, time, 1280) });
  try {
    if (at !== null) return await pictureAt(at);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 404) throw error;
  }
  const last = await fetchLastFootage(camera, at ?? Date.now());
  const time = last ? Math.max(last.start, last.end - second) : await fetchFirstFootage(camera, 0);
  return time === null ? null : pictureAt(time);
}

function usePicture(camera: string, at: number | null) {
  const load = useCallback(async () => ({ camera, found: await fetchPicture(camera, at) }), [camera, at]);
  const { value, last, error } = useFetched(load, 24 * hour);
  const found = last?.camera === camera ? last.found : null;
  const picture = useMemo(() => found && { time: found.time, url: URL.createObjectURL(found.jpeg) }, [found]);
  useEffect(() => () => URL.revokeObjectURL(picture?.url ?? ""), [picture]);
  return { picture, loading: !value && !error, error };
}

export function ChangesPage({ server, cameras, query }: { server: Server; cameras: Camera[]; query: string }) {
  const parsed = useMemo(() => parseQuestion(query), [query]);
  const camera = parsed.camera || (cameras[0]?.id ?? "");
  const question = { ...parsed, camera };
  const { at, spot, hold } = question;
  const { picture, loading, error } = usePicture(camera, at);
  const [search, searchAgain] = useSearch(queryOf(question));

  const [opened] = useState(() => Date.now());
  const time = at ?? picture?.time ?? opened;
  // What was chosen outlasts a cancelled search, or a new box.
  const [chosen, setChosen] = useState<Period | null>(null);
  const period = question.period ?? chosen ?? periodAround(time, opened);

  function change(changed: Partial<Question>) {
    if (question.period) setChosen(question.period);
    location.replace(href({ page: "changes", query: queryOf({ ...question, period: null, ...changed }) }));
  }

  function choosePeriod(part: Partial<Period>) {
    change({});
    setChosen({ ...period, ...part });
  }

  function submit(event: Event) {
    event.preventDefault();
    if (question.period) searchAgain();
    else change({ at: time, period: chosen ?? periodAround(time, Date.now()) });
  }

  const answer = useRef<HTMLElement>(null);
  useEffect(() => {
    if (search.state === "done") answer.current?.scrollIntoView({ block: "start", behavior: "smooth" });
  }, [search.state]);

  const holds = [...new Set([10, usualHold, 300, 1800, hold])].sort((a, b) => a - b);
  const backwards = period.start >= period.end;
  return (
    <main class="sheets changes">
      <header>
        <h1>Who took this?</h1>
      </header>
      <div class="sheet question">
        {picture ? (
          <SpotPicker url={picture.url} spot={spot} onChange={(drawn) => change({ spot: drawn })} />
        ) : loading ? (
          <Notice title="Loading the picture" />
        ) : (
          <Notice icon="camera" title={error ? "The picture did not load" : "Nothing has been recorded"}>
            {!error && <p>This search works on footage. Choose a camera that has some.</p>}
          </Notice>
        )}
        <form onSubmit={submit}>
          <SelectField
            label="Camera"
            value={camera}
            options={cameraOptions(server, [camera])}
            onChange={(id) => change({ camera: id, spot: null })}
          />
          <TimeField label="Picture from" value={time} onChange={(moment) => change({ at: moment })} />
          {picture && !loading && !error && picture.time !== time && (
            <p class="hint">Nothing was recorded then. This picture is from {momentText(picture.time)}.</p>
          )}
          <ErrorText error={error} />
          <TimeField label="Search from" value={period.start} onChange={(start) => choosePeriod({ start })} />
          <TimeField label="Search until" value={period.end} onChange={(end) => choosePeriod({ end })} />
          {backwards && <p class="error">The search must end after it begins.</p>}
          <SelectField
            label="Ignore what stays less than"
            value={String(hold)}
            options={holds.map((seconds) => [String(seconds), stayText(seconds)])}
            onChange={(seconds) => change({ hold: Number(seconds) })}
          />
          {search.state === "running" ? (
            <div class="searching">
              <progress aria-label="Searching" value={search.progress} />
              <button type="button" class="button" onClick={() => change({})}>
                Cancel
              </button>
            </div>
          ) : (
            <button type="submit" class="button primary" disabled={!spot || !picture || backwards}>
              <Icon name="search" />
              {spot ? "Find changes" : "Draw a box first"}
            </button>
          )}
          {search.state === "failed" && <ErrorText error={search.error} />}
        </form>
      </div>
      {search.state === "done" && (
        <section ref={answer} class="answer" aria-label="Changes">
          <Results camera={camera} period={period} answer={search.answer} />
        </section>
      )}
    </main>
  );
}

import { useMemo, useState } from "preact/hooks";
import type { Camera, CameraEvent } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { ErrorText, Notice } from "../ui/notice.tsx";
import { EventDialog, EventRow } from "./event-row.tsx";
import { useEventLog } from "./use-event-log.ts";
import { capitalise, dayOf, typeNames } from "./wording.ts";

interface ChoiceProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onChange: (value: string) => void;
}

function Choice({ label, value, options, onChange }: ChoiceProps) {
  return (
    <select aria-label={`Filter by ${label}`} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      <option value="">Any {label}</option>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** The distinct names, sorted. */
const distinct = (names: (string | undefined)[]) => [...new Set(names.filter((name): name is string => !!name))].sort();

export function EventPanel({ server, cameras, openId }: { server: Server; cameras: Camera[]; openId: string | null }) {
  const [chosenCamera, setCamera] = useState("");
  const [type, setType] = useState("");
  const [label, setLabel] = useState("");
  const [detail, setDetail] = useState<CameraEvent | null>(null);
  const camera = openId ?? chosenCamera;
  const filter = useMemo(() => ({ camera, type, label }), [camera, type, label]);
  const { log, loading, error, restart, loadMore } = useEventLog(server, filter);

  const cameraOf = (event: CameraEvent) => cameras.find(({ id }) => id === event.camera);
  const ids = distinct([chosenCamera, ...cameras.map(({ id }) => id)]);
  const labels = distinct([
    label,
    ...cameras.flatMap((each) => each.labels),
    ...log.events.map((event) => event.label),
  ]);
  const days = useMemo(() => [...Map.groupBy(log.events, dayOf)], [log.events]);
  const filtered = type !== "" || label !== "" || (openId === null && camera !== "");

  return (
    <aside class="events" aria-label="Events">
      <div class="events-head">
        <h2>Events</h2>
        {!log.live && (
          <button type="button" class="button" onClick={restart}>
            Back to the newest
          </button>
        )}
        <div class="filters">
          {openId === null && (
            <Choice label="camera" value={camera} options={ids.map((id) => [id, id])} onChange={setCamera} />
          )}
          <Choice label="type" value={type} options={Object.entries(typeNames)} onChange={setType} />
          <Choice
            label="label"
            value={label}
            options={labels.map((each) => [each, capitalise(each)])}
            onChange={setLabel}
          />
        </div>
      </div>
      <div class="events-body">
        {days.map(([day, events]) => (
          <section key={day}>
            <h3>{day}</h3>
            <ol>
              {events.map((event) => (
                <EventRow key={event.id} event={event} camera={cameraOf(event)} onOpen={setDetail} />
              ))}
            </ol>
          </section>
        ))}
        {days.length === 0 && loading && <Notice title="Loading events" />}
        {days.length === 0 && !loading && !error && (
          <Notice
            icon="activity"
            title={filtered ? "No events match" : log.older ? "Only motion lately" : "No events yet"}
          >
            <p>
              {filtered
                ? "Widen the filters to see more."
                : "They appear here when something shows up, enters a zone or crosses a line."}
            </p>
          </Notice>
        )}
        <ErrorText error={error} />
        {log.older && (days.length > 0 || !loading) && (
          <button type="button" class="button more" aria-disabled={loading} onClick={loadMore}>
            {error ? "Try again" : "Load more"}
          </button>
        )}
      </div>
      {detail && <EventDialog event={detail} camera={cameraOf(detail)} onClose={() => setDetail(null)} />}
    </aside>
  );
}

import { useCallback, useMemo } from "preact/hooks";
import { fetchCounts } from "../../api/history.ts";
import type { Camera } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { capitalise } from "../../events/wording.ts";
import { countPeriods, type CountsRoute, href, meantName } from "../../route.ts";
import { DayPicker } from "../../time/day-picker.tsx";
import { dateValue, dayAround, minute, parseDateValue, second } from "../../time/period.ts";
import { minuteText, shortDateText, timeZone } from "../../time/wording.ts";
import { Choice, optionsOf } from "../../ui/choice.tsx";
import { saveText } from "../../ui/download.ts";
import { Icon } from "../../ui/icon.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { Chart } from "./chart.tsx";
import { csvText } from "./csv.ts";
import { columnsOf, intervalOf, tally } from "./tally.ts";

interface Props {
  server: Server;
  cameras: Camera[];
  route: CountsRoute;
}

export function CountsPage({ server, cameras, route }: Props) {
  const { days = 1 } = route;
  const known = [...cameras, ...server.removed].map(({ id }) => id);
  const camera = meantName(route.camera ?? "", known);
  const midnight = (parseDateValue(route.day ?? "") ?? dayAround(Date.now())).start;
  const columns = useMemo(() => columnsOf(dayAround(midnight), days), [midnight, days]);
  const load = useCallback(() => {
    const period = { start: dayAround(midnight, 1 - days).start, end: dayAround(midnight).end };
    return fetchCounts(camera, period, intervalOf(columns));
  }, [camera, midnight, days, columns]);
  const { value: rows, error } = useFetched(load, days === 1 ? 10 * second : minute);

  const shown = useMemo(() => cameras.filter(({ id }) => camera === "" || id === camera), [cameras, camera]);
  const labels = [...(rows ?? []).map((row) => row.label), ...shown.flatMap((each) => each.labels)];
  const label = meantName(route.label ?? "", labels);
  const tallies = useMemo(() => rows && tally(rows, label, columns, shown), [rows, label, columns, shown]);

  const choose = (change: Partial<CountsRoute>) => location.replace(href({ ...route, camera, label, ...change }));

  function download() {
    const period = [...new Set([dayAround(midnight, 1 - days).start, midnight])].map(dateValue).join("-to-");
    if (tallies) saveText(csvText(tallies, columns, label, timeZone), `counts-${period}.csv`);
  }

  return (
    <main class="counts">
      <div class="toolbar">
        <h1>Counts</h1>
        <Choice
          label="camera"
          value={camera}
          options={cameraOptions(server, [camera, ...(rows ?? []).map((row) => row.camera)])}
          onChange={(id) => choose({ camera: id })}
        />
        <Choice
          label="label"
          value={label}
          options={optionsOf([label, ...labels], capitalise)}
          onChange={(name) => choose({ label: name })}
        />
        <select aria-label="Period" value={days} onChange={(event) => choose({ days: Number(event.currentTarget.value) })}>
          {countPeriods.map((count) => (
            <option key={count} value={count}>
              {count === 1 ? "One day" : `${count} days to`}
            </option>
          ))}
        </select>
        <DayPicker day={dayAround(midnight)} step={days} onChange={({ start }) => choose({ day: dateValue(start) })} />
        <button type="button" class="button" aria-label="Download as CSV" aria-disabled={!tallies} onClick={download}>
          <Icon name="download" />
          CSV
        </button>
      </div>
      <ErrorText error={error} />
      {!tallies && !error && <Notice title="Loading counts" />}
      {tallies?.length === 0 && (
        <Notice icon="chart" title="Nothing to count">
          <p>
            {camera === "" || shown.length > 0
              ? "Draw a line or a zone in a camera's setup. Crossings and entries are then counted here."
              : known.includes(camera)
                ? "This camera has been removed, and counted nothing in this period. Choose an earlier one."
                : `No camera is named “${camera}”. Choose one from the list.`}
          </p>
        </Notice>
      )}
      <div class="charts">
        {tallies?.map((each) => (
          <Chart
            key={`${each.key} ${midnight} ${days}`}
            tally={each}
            columns={columns}
            nameOf={days === 1 ? minuteText : shortDateText}
          />
        ))}
      </div>
      {!!tallies?.length && <p class="hint">Times are in {timeZone}.</p>}
    </main>
  );
}

import { useCallback, useMemo, useState } from "preact/hooks";
import { countsUrl, fetchCounts } from "../api/history.ts";
import type { Camera } from "../api/types.ts";
import { useFetched } from "../api/use-fetched.ts";
import { capitalise } from "../events/wording.ts";
import { DayPicker } from "../time/day-picker.tsx";
import { dayAround, minute, second } from "../time/period.ts";
import { minuteText, shortDateText } from "../time/wording.ts";
import { Choice, optionsOf } from "../ui/choice.tsx";
import { Icon } from "../ui/icon.tsx";
import { ErrorText, Notice } from "../ui/notice.tsx";
import { Chart } from "./chart.tsx";
import { columnsOf, tally } from "./tally.ts";

export function CountsPage({ cameras }: { cameras: Camera[] }) {
  const [camera, setCamera] = useState("");
  const [label, setLabel] = useState("");
  const [days, setDays] = useState(1);
  const [lastDay, setLastDay] = useState(() => dayAround(Date.now()));
  const columns = useMemo(() => columnsOf(lastDay, days), [lastDay, days]);
  const period = useMemo(() => ({ start: dayAround(lastDay.start, 1 - days).start, end: lastDay.end }), [lastDay, days]);
  const load = useCallback(() => fetchCounts(camera, period), [camera, period]);
  const { value: rows, error } = useFetched(load, days === 1 ? 10 * second : minute);

  const tallies = useMemo(() => {
    const chosen = cameras.filter(({ id }) => camera === "" || id === camera);
    const counted = rows?.filter((row) => label === "" || row.label === label);
    return counted && tally(counted, columns, chosen);
  }, [rows, label, columns, cameras, camera]);
  const ids = optionsOf([camera, ...cameras.map(({ id }) => id), ...(rows ?? []).map((row) => row.camera)]);
  const labels = optionsOf([label, ...(rows ?? []).map((row) => row.label)], capitalise);

  return (
    <main class="counts">
      <div class="toolbar">
        <h1>Counts</h1>
        <Choice label="camera" value={camera} options={ids} onChange={setCamera} />
        <Choice label="label" value={label} options={labels} onChange={setLabel} />
        <select aria-label="Period" value={days} onChange={(event) => setDays(Number(event.currentTarget.value))}>
          <option value={1}>One day</option>
          <option value={7}>7 days to</option>
          <option value={30}>30 days to</option>
        </select>
        <DayPicker day={lastDay} step={days} onChange={setLastDay} />
        <a class="button" href={countsUrl(camera, period, "csv")} download aria-label="Download as CSV">
          <Icon name="download" />
          CSV
        </a>
      </div>
      <ErrorText error={error} />
      {!tallies && !error && <Notice title="Loading counts" />}
      {tallies?.length === 0 && (
        <Notice icon="chart" title="Nothing to count">
          <p>Give a camera lines or zones in the configuration. Crossings and entries are then counted here.</p>
        </Notice>
      )}
      <div class="charts">
        {tallies?.map((each) => (
          <Chart key={each.key} tally={each} columns={columns} nameOf={days === 1 ? minuteText : shortDateText} />
        ))}
      </div>
    </main>
  );
}

import type { Window } from "../../api/alerts.ts";
import { capitalise } from "../../events/wording.ts";
import { AddButton } from "../../ui/card.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Picks } from "../../ui/picks.tsx";
import { weekdays } from "./wording.ts";

function TimeInput({ label, value, onChange }: { label: string; value: string; onChange: (time: string) => void }) {
  // The input takes no other spelling.
  const shown = value === "" ? "" : value.padStart(5, "0").replace("24:00", "00:00");
  return (
    <label>
      {label} <input type="time" required value={shown} onInput={(event) => onChange(event.currentTarget.value)} />
    </label>
  );
}

export function ScheduleField({ value, onChange }: { value: Window[]; onChange: (schedule: Window[]) => void }) {
  function row(window: Window, index: number) {
    const change = (part: Partial<Window>) => onChange(value.with(index, { ...window, ...part }));
    return (
      <div class="hours" key={index}>
        <div>
          <TimeInput label="From" value={window.from} onChange={(from) => change({ from })} />
          <TimeInput label="To" value={window.to} onChange={(to) => change({ to })} />
        </div>
        <IconButton icon="close" label="Remove these hours" onClick={() => onChange(value.toSpliced(index, 1))} />
        <Picks
          label="Starting on"
          none="Every day"
          options={weekdays}
          textOf={capitalise}
          value={window.days ?? []}
          onChange={(days) => change({ days })}
        />
      </div>
    );
  }
  return (
    <fieldset class="picks">
      <legend>Schedule {value.length === 0 && <span class="hint">Always</span>}</legend>
      {value.map(row)}
      <AddButton text="Add hours" onClick={() => onChange([...value, { from: "22:00", to: "06:00" }])} />
    </fieldset>
  );
}

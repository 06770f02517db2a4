import type { Recorder } from "../api/types.ts";
import { SelectField } from "../ui/select-field.tsx";

type Mode = Recorder["mode"];

const hints: Record<Mode, string> = {
  events: "Each event gets a clip, from a little before it.",
  continuous: "The oldest footage goes when the disk or a limit is reached.",
  manual: "Events have a picture, but no clip unless you are recording.",
};

export function RecordField({ value, onChange }: { value: Mode; onChange: (mode: Mode) => void }) {
  return (
    <SelectField<Mode>
      label="Record"
      value={value}
      options={[
        ["events", "Around events"],
        ["continuous", "All the time"],
        ["manual", "Only when asked"],
      ]}
      hint={hints[value]}
      onChange={onChange}
    />
  );
}

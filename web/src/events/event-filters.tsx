import type { CameraEvent } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { Choice, optionsOf } from "../ui/choice.tsx";
import { cameraOptions } from "./camera-options.ts";
import type { Filter } from "./event-log.ts";
import { capitalise, typeNames } from "./wording.ts";

export type FilterField = "camera" | "type" | "label" | "zone";

interface Props {
  fields: FilterField[];
  filter: Filter;
  server: Server;
  /** Those on show. They may name what is no longer configured. */
  events: CameraEvent[];
  onChange: (field: FilterField, value: string) => void;
}

export function EventFilters({ fields, filter, server, events, onChange }: Props) {
  const cameras = server.cameras ?? [];
  const named = (field: FilterField) => [filter[field], ...events.map((event) => event[field])];
  const chosen = cameras.filter(({ id }) => filter.camera === "" || id === filter.camera);
  const options = {
    camera: cameraOptions(server, named("camera")),
    type: Object.entries(typeNames),
    label: optionsOf([...named("label"), ...cameras.flatMap(({ labels }) => labels)], capitalise),
    zone: optionsOf([...named("zone"), ...chosen.flatMap(({ zones }) => Object.keys(zones ?? {}))]),
  };
  return (
    <div class="filters">
      {fields.map((field) => (
        <Choice
          key={field}
          label={field}
          value={filter[field]}
          options={options[field]}
          onChange={(value) => onChange(field, value)}
        />
      ))}
    </div>
  );
}

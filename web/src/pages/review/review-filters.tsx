import { useEffect, useRef, useState } from "preact/hooks";
import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { capitalise } from "../../events/wording.ts";
import { Choice, optionsOf } from "../../ui/choice.tsx";
import { Icon } from "../../ui/icon.tsx";
import type { Filter } from "./filter.ts";

const settleMs = 300;

interface Props {
  server: Server;
  filter: Filter;
  /** Those of the visits on show. They may no longer be configured. */
  labels: string[];
  onChange: (change: Partial<Filter>) => void;
}

export function ReviewFilters({ server, filter, labels, onChange }: Props) {
  const [typed, setTyped] = useState(filter.q);
  useEffect(() => setTyped((old) => (old.trim() === filter.q ? old : filter.q)), [filter.q]);

  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  function type(text: string) {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => onChange({ q: text.trim() }), settleMs);
  }

  const configured = server.cameras?.flatMap((camera) => camera.labels) ?? [];
  return (
    <div class="review-filters">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Filter by spoken words"
          placeholder="Words that were said"
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
        />
      </label>
      <Choice
        label="camera"
        value={filter.camera}
        options={cameraOptions(server, [filter.camera])}
        onChange={(camera) => onChange({ camera })}
      />
      <Choice
        label="label"
        value={filter.label}
        options={optionsOf([filter.label, ...labels, ...configured], capitalise)}
        onChange={(label) => onChange({ label })}
      />
      <Choice
        label="severity"
        any="All visits"
        value={filter.severity}
        options={[
          ["alert", "Alerts"],
          ["activity", "Activity"],
        ]}
        onChange={(severity) => onChange({ severity: severity as Filter["severity"] })}
      />
    </div>
  );
}

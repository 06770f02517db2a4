import { useMemo, useRef, useState } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { capitalise } from "../../events/wording.ts";
import { dateValue, fromTo, parseDateValue, parseMoment } from "../../time/period.ts";
import { Choice, optionsOf } from "../../ui/choice.tsx";
import { Icon } from "../../ui/icon.tsx";
import { CameraMap } from "./camera-map.tsx";
import { chipsOf, colours, directions, type Filters, type Key, parseFilters, searchHref, sizes } from "./filters.ts";
import { Results } from "./results.tsx";
import { understand } from "./understand.ts";

function DayField({ label, time, onChange }: { label: string; time: number | null; onChange: (day: Filters) => void }) {
  return (
    <label>
      {label}
      <input
        type="date"
        value={time === null ? "" : dateValue(time)}
        onChange={({ currentTarget: { value } }) => {
          const day = parseDateValue(value);
          if (day || value === "") onChange(day ? fromTo(day) : {});
        }}
      />
    </label>
  );
}

export function SearchPage({ server, cameras, query }: { server: Server; cameras: Camera[]; query: string }) {
  const filters = useMemo(() => parseFilters(query), [query]);
  const [typed, setTyped] = useState("");
  const [searches, setSearches] = useState(0);
  const [choosing, setChoosing] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  const names = {
    cameras: [...cameras, ...server.removed].map(({ id }) => id),
    zones: cameras.flatMap(({ zones }) => Object.keys(zones ?? {})),
    labels: cameras.flatMap(({ labels }) => labels),
  };
  const chips = chipsOf(filters);
  const mapped = filters.view === "map" ? filters.camera : undefined;
  const end = parseMoment(filters.to ?? "");

  function changed(change: Filters) {
    const elsewhere = change.camera !== undefined && change.camera !== filters.camera;
    return searchHref({ ...filters, ...(elsewhere && { area: "" }), ...change });
  }
  const choose = (change: Filters) => location.assign(changed(change));

  function submit(event: Event) {
    event.preventDefault();
    choose(understand(typed, names, Date.now()));
    // With nothing typed, it looks for what is new.
    if (typed.trim() === "") setSearches(searches + 1);
    setTyped("");
  }

  const choice = (key: Key, options: [string, string][]) => (
    <Choice label={key} value={filters[key] ?? ""} options={options} onChange={(value) => choose({ [key]: value })} />
  );
  const listed = (values: readonly string[]) => values.map((value): [string, string] => [value, capitalise(value)]);

  return (
    <main class="track-search">
      <h1 class="unseen">Search</h1>
      <form class="search-bar" role="search" onSubmit={submit}>
        <input
          ref={box}
          type="search"
          aria-label="Search tracks"
          placeholder={chips.length > 0 ? "Add to this search" : "Try: red car yesterday"}
          maxLength={250}
          enterKeyHint="search"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button class="button primary" aria-label="Search">
          <Icon name="search" />
        </button>
        <button type="button" class="button" aria-expanded={choosing} onClick={() => setChoosing(!choosing)}>
          <Icon name="tune" />
          Filters
        </button>
        <button
          type="button"
          class="button"
          aria-pressed={mapped !== undefined}
          disabled={!filters.camera && cameras.length === 0}
          onClick={() => choose(mapped ? { view: "" } : { view: "map", camera: filters.camera ?? cameras[0]?.id ?? "" })}
        >
          <Icon name="activity" />
          Heat map and area
        </button>
      </form>
      {choosing && (
        <div class="search-choices">
          {choice("camera", cameraOptions(server, [filters.camera]))}
          {choice("label", optionsOf([filters.label, ...names.labels], capitalise))}
          {choice("colour", listed(colours))}
          {choice("size", listed(sizes))}
          {choice("direction", listed(directions))}
          {choice("zone", optionsOf([filters.zone, ...names.zones]))}
          <DayField label="From" time={parseMoment(filters.from ?? "")} onChange={({ from = "" }) => choose({ from })} />
          <DayField label="To" time={end === null ? null : end - 1} onChange={({ to = "" }) => choose({ to })} />
        </div>
      )}
      {chips.length === 0 ? (
        <p class="hint">
          Name a colour, a label, a camera, a zone, a day, “going left” or “over 2 minutes”. Put spoken words in quotes.
        </p>
      ) : (
        <ul class="search-chips" aria-label="Filters in use">
          {chips.map(({ kind, text, removal }) => (
            <li key={kind + text}>
              <a
                href={changed(removal)}
                // The keyboard's place would go with the link. A tap must not bring up a phone's keys.
                onClick={({ detail }) => detail === 0 && box.current?.focus()}
              >
                <span class="unseen">Remove</span> <span>{kind}</span> <bdi>{text}</bdi>
                <Icon name="close" />
              </a>
            </li>
          ))}
          {chips.length > 1 && (
            <li>
              <a class="clear" href={searchHref({})}>
                Clear all
              </a>
            </li>
          )}
        </ul>
      )}
      <div class="search-body">
        {mapped && <CameraMap key={mapped} camera={mapped} filters={filters} onArea={(area) => location.replace(changed({ area }))} />}
        <Results key={`${searches} ${searchHref({ ...filters, view: "" })}`} filters={filters} />
      </div>
    </main>
  );
}

import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import type { FilterField } from "../events/event-filters.tsx";
import { anything } from "../events/event-log.ts";
import { fromTo, type Period } from "../time/period.ts";
import { useSettled } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { MomentList } from "./moment-list.tsx";

const settleMs = 300;

interface Common {
  server: Server;
  cameras: Camera[];
}

function SearchResults({ server, cameras, text }: Common & { text: string }) {
  const [camera, setCamera] = useState("");
  const filter = useMemo(() => ({ ...anything, camera, type: "speech", q: text }), [camera, text]);
  return (
    <MomentList
      server={server}
      cameras={cameras}
      filter={filter}
      fields={["camera"]}
      onFilter={(_, id) => setCamera(id)}
    >
      <Notice icon="search" title={`Nothing heard matches “${text}”`}>
        <p>
          {cameras.some(({ transcriber }) => transcriber)
            ? "Every word must occur in one utterance. Try fewer words, or just the start of one."
            : "No camera is being transcribed. Set “transcribe: true” on one that has sound."}
        </p>
      </Notice>
    </MomentList>
  );
}

interface Props extends Common {
  /** The camera in the player. */
  camera: string;
  day: Period;
  range: Period | null;
  /** The list of stars. */
  children: ComponentChildren;
}

/** The search box, over its results, the events of the day or the selected range, or the stars. */
export function SidePanel({ server, cameras, camera: playing, day, range, children }: Props) {
  const [typed, setTyped] = useState("");
  const [list, setList] = useState<"Events" | "Stars">("Events");
  const [chosen, setChosen] = useState<Partial<Record<FilterField, string>>>({});
  const text = useSettled(typed.trim(), settleMs);
  const searching = typed.trim() !== "" && text !== "";
  const { from, to } = fromTo(useSettled(range, settleMs) ?? day);
  // The events are those of the camera in the player, until another choice is made.
  const { camera = playing, type = "", label = "", zone = "" } = chosen;
  const filter = useMemo(
    () => ({ ...anything, camera, type, label, zone, from, to }),
    [camera, type, label, zone, from, to],
  );

  function choose(field: FilterField, value: string) {
    setChosen({ ...chosen, [field]: field === "camera" && value === playing ? undefined : value });
  }

  function show(name: typeof list) {
    setTyped("");
    setList(name);
  }

  return (
    <aside class="events finder" aria-label="Search, events and stars">
      <div class="finder-head">
        <div class="search" role="search">
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search speech"
            placeholder="Search speech"
            maxLength={200}
            autocomplete="off"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </div>
        <div class="toggles" role="group" aria-label="List">
          {(["Events", "Stars"] as const).map((name) => (
            <button key={name} type="button" aria-pressed={!searching && list === name} onClick={() => show(name)}>
              {name}
            </button>
          ))}
        </div>
      </div>
      {searching ? (
        <SearchResults server={server} cameras={cameras} text={text} />
      ) : list === "Stars" ? (
        children
      ) : (
        <MomentList
          server={server}
          cameras={cameras}
          filter={filter}
          fields={["camera", "type", "label", "zone"]}
          onFilter={choose}
        >
          <Notice icon="activity" title={range ? "No events in the selected range" : "No events on this day"}>
            <p>{range ? "Clear the range" : "Choose another day"}, or widen the filters.</p>
          </Notice>
        </MomentList>
      )}
    </aside>
  );
}

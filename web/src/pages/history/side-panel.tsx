import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Server } from "../../api/use-server.ts";
import type { FilterField } from "../../events/event-filters.tsx";
import { anything } from "../../events/event-log.ts";
import { useRemembered } from "../../events/use-remembered.ts";
import { fromTo, type Period } from "../../time/period.ts";
import { useSettled } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { MomentList } from "./moment-list.tsx";
import { searchAdvice } from "./search-advice.ts";

const settleMs = 300;

function SearchResults({ server, text }: { server: Server; text: string }) {
  const [camera, setCamera] = useState("");
  const filter = useMemo(() => ({ ...anything, camera, type: "speech", q: text }), [camera, text]);
  return (
    <MomentList server={server} filter={filter} fields={["camera"]} onFilter={(_, id) => setCamera(id)}>
      <Notice icon="search" title={`Nothing heard matches “${text}”`}>
        <p>{searchAdvice(text)}</p>
        {!server.cameras?.some(({ transcriber }) => transcriber) && (
          <p>No camera is being transcribed. An admin can turn on “Transcribe this camera's sound” in its setup.</p>
        )}
      </Notice>
    </MomentList>
  );
}

interface Props {
  server: Server;
  /** The camera in the player. */
  camera: string;
  day: Period;
  range: Period | null;
  /** The list of stars. */
  children: ComponentChildren;
}

/** The search box, over its results, the events of the day or the selected range, or the stars. */
export function SidePanel({ server, camera: playing, day, range, children }: Props) {
  const [typed, setTyped] = useRemembered("search", "");
  const [list, setList] = useRemembered<"Events" | "Stars">("list", "Events");
  const [chosen, setChosen] = useRemembered<Partial<Record<FilterField, string>>>("historyFilter", {});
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
        <SearchResults server={server} text={text} />
      ) : list === "Stars" ? (
        children
      ) : (
        <MomentList
          server={server}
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

import { useMemo, useState } from "preact/hooks";
import type { Camera, CameraEvent } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { Notice } from "../ui/notice.tsx";
import { EventFilters } from "./event-filters.tsx";
import { BackToNewest, EventList } from "./event-list.tsx";
import { anything } from "./event-log.ts";
import { EventDialog, EventRow } from "./event-row.tsx";
import { useEventLog } from "./use-event-log.ts";
import { useRemembered } from "./use-remembered.ts";

export function EventPanel({ server, cameras, openId }: { server: Server; cameras: Camera[]; openId: string | null }) {
  const [chosen, setChosen] = useRemembered("eventFilter", anything);
  const [detail, setDetail] = useState<CameraEvent | null>(null);
  const { type, label } = chosen;
  const camera = openId ?? chosen.camera;
  const filter = useMemo(() => ({ ...anything, camera, type, label }), [camera, type, label]);
  const events = useEventLog(server, filter);

  const cameraOf = (event: CameraEvent) => cameras.find(({ id }) => id === event.camera);
  const filtered = type !== "" || label !== "" || (openId === null && camera !== "");

  return (
    <aside class="events" aria-label="Events">
      <div class="events-head">
        <h2>Events</h2>
        <BackToNewest events={events} />
        <EventFilters
          fields={openId === null ? ["camera", "type", "label"] : ["type", "label"]}
          filter={filter}
          server={server}
          events={events.log.events}
          onChange={(field, value) => setChosen({ ...chosen, [field]: value })}
        />
      </div>
      <EventList
        events={events}
        row={(event) => <EventRow key={event.id} event={event} onOpen={setDetail} />}
      >
        <Notice icon="activity" title={filtered ? "No events match" : "No events yet"}>
          <p>
            {filtered
              ? "Widen the filters to see more."
              : "They appear here when something shows up, enters a zone or crosses a line."}
          </p>
        </Notice>
      </EventList>
      {detail && <EventDialog event={detail} camera={cameraOf(detail)} onClose={() => setDetail(null)} />}
    </aside>
  );
}

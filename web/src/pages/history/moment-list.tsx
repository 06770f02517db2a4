import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { CameraEvent } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { EventFilters, type FilterField } from "../../events/event-filters.tsx";
import { BackToNewest, EventList } from "../../events/event-list.tsx";
import type { Filter } from "../../events/event-log.ts";
import { EventSummary, iconOf, Thumbnail } from "../../events/event-row.tsx";
import { momentHref } from "../../events/moment.ts";
import { useEventLog } from "../../events/use-event-log.ts";
import { MomentLink, RecordedThumbnail } from "./moment-link.tsx";

interface RowProps {
  event: CameraEvent;
  current: boolean;
  onFollow: (id: number) => void;
}

function Row({ event, current, onFollow }: RowProps) {
  // Hundreds of rows would otherwise be rebuilt as the playhead moves.
  return useMemo(
    () => (
      <li data-event-id={event.id}>
        <MomentLink href={momentHref(event)} current={current} onFollow={() => onFollow(event.id)}>
          {event.thumbnail ? (
            <Thumbnail event={event} />
          ) : (
            <RecordedThumbnail camera={event.camera} time={Date.parse(event.match ?? event.time)} icon={iconOf(event)} />
          )}
          <EventSummary event={event} />
        </MomentLink>
      </li>
    ),
    [event, current, onFollow],
  );
}

interface Props {
  server: Server;
  /** It must keep its identity while it is unchanged. */
  filter: Filter;
  fields: FilterField[];
  onFilter: (field: FilterField, value: string) => void;
  /** What to show if nothing matches. */
  children: ComponentChildren;
}

/** Filtered events, each of which plays its moment. */
export function MomentList({ server, filter, fields, onFilter, children }: Props) {
  const events = useEventLog(server, filter);
  const [followed, setFollowed] = useState<number | null>(null);
  const row = (event: CameraEvent) => (
    <Row key={event.id} event={event} current={event.id === followed} onFollow={setFollowed} />
  );
  return (
    <>
      <div class="events-head">
        <EventFilters fields={fields} filter={filter} server={server} events={events.log.events} onChange={onFilter} />
        <BackToNewest events={events} />
      </div>
      <EventList events={events} row={row}>
        {children}
      </EventList>
    </>
  );
}

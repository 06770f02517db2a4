import type { Storage } from "../../api/types.ts";
import { Badge, Card } from "../../ui/card.tsx";
import { byteSize } from "../../ui/wording.ts";

function daysText(days: number): string {
  if (days > 3650) return "over 10 years";
  return days < 2 ? `${Math.round(days * 24)} h` : `${Math.round(days)} days`;
}

function Forecast({ storage: { cameras, days } }: { storage: Storage }) {
  if (days === null) return <p class="hint">How many days fit is shown ten minutes after the first footage.</p>;
  return (
    <>
      <p>{`At the last day's rate, ${daysText(days)} of footage fit.`}</p>
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Camera</th>
            <th scope="col">A day</th>
            <th scope="col">Kept for</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(cameras).map(([id, { bytes_per_day, days }]) => (
            <tr key={id}>
              <th scope="row">{id}</th>
              <td>{byteSize(bytes_per_day)}</td>
              <td>{daysText(days)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function DiskCard({ storage }: { storage: Storage }) {
  const { free_bytes: free, total_bytes: total, second } = storage;
  const footage = storage.recording_bytes - (second?.recording_bytes ?? 0);
  const reserve = Math.min(storage.reserve_bytes, free);
  const parts = {
    Footage: footage,
    "Other files": Math.max(total - free - footage, 0),
    Free: free - reserve,
    Reserve: reserve,
  };
  return (
    <Card
      title="Disk"
      about={`${byteSize(total)} in all. The oldest footage without a star is deleted to keep to the limit, and to keep the reserve free.`}
      action={<Badge>{`Limit ${byteSize(storage.max_bytes)}`}</Badge>}
    >
      <span class="meter disk">
        {Object.entries(parts).map(([name, bytes]) => (
          <i key={name} data-part={name} style={{ flexGrow: bytes }} />
        ))}
      </span>
      <p class="key">
        {Object.entries(parts).map(([name, bytes]) => (
          <span key={name} data-part={name}>
            {name} <b>{byteSize(bytes)}</b>
          </span>
        ))}
      </p>
      {second && (
        <p>
          {`The second folder holds ${byteSize(second.recording_bytes)}, and `}
          {second.total_bytes > 0 ? `has ${byteSize(second.free_bytes)} free.` : "cannot be reached."}
        </p>
      )}
      <Forecast storage={storage} />
    </Card>
  );
}

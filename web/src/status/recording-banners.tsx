import type { Camera, Stats } from "../api/types.ts";
import { capitalise } from "../events/wording.ts";
import { Banner } from "../ui/banner.tsx";
import { quotedList } from "../ui/wording.ts";

const sentence = (text: string) => capitalise(text).replace(/[^.]$/, "$&.");

interface FaultProps {
  title: string;
  cameras: Camera[];
  causeOf: (camera: Camera) => string | null | undefined;
}

/** One banner for each cause, since a cause often strikes all cameras at once. */
function CameraFaults({ title, cameras, causeOf }: FaultProps) {
  return [...Map.groupBy(cameras, causeOf)].map(
    ([cause, struck]) =>
      cause && (
        <Banner key={cause} warning title={`${title} ${quotedList(struck.map(({ id }) => id))}`}>
          <p>{sentence(cause)}</p>
        </Banner>
      ),
  );
}

/** Tells of whatever keeps footage, speech or events from being stored. */
export function RecordingBanners({ stats: { storage, database }, cameras }: { stats: Stats; cameras: Camera[] }) {
  return (
    <>
      {storage.error && (
        <Banner warning title="Footage cannot be stored">
          <p>{sentence(storage.error)} Live video goes on.</p>
        </Banner>
      )}
      {database.error && (
        <Banner warning title="The database is failing">
          <p>
            {sentence(database.error)} History may be incomplete until it is back.
            {database.spooled > 0 && ` Events waiting to be stored: ${database.spooled.toLocaleString()}.`}
          </p>
        </Banner>
      )}
      <CameraFaults
        title="Trouble recording"
        cameras={cameras}
        causeOf={({ recorder }) => (recorder.error === storage.error ? null : recorder.error)}
      />
      <CameraFaults title="Trouble transcribing" cameras={cameras} causeOf={({ transcriber }) => transcriber?.error} />
    </>
  );
}

import { useState } from "preact/hooks";
import { type OnvifDevice, setup } from "../../api/setup.ts";
import { Field } from "../../ui/field.tsx";
import { useAction } from "../../ui/hooks.ts";
import { ErrorText } from "../../ui/notice.tsx";

/** Sends nothing until Search is chosen. */
export function Discovery({ onPick }: { onPick: (device: OnvifDevice) => void }) {
  const [open, setOpen] = useState(false);
  const [where, setWhere] = useState("");
  const [devices, setDevices] = useState<OnvifDevice[] | null>(null);
  const { busy, error, run } = useAction();

  function search() {
    run(async () => {
      setDevices(null);
      setDevices(await setup.discover(where.trim()));
    });
  }

  function searchOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    search();
  }

  return (
    <details class="discovery" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Find cameras on the network</summary>
      <div class="with-button" onKeyDown={searchOnEnter}>
        <Field label="Where to search" placeholder="The server's whole network" value={where} onInput={setWhere} />
        <button type="button" class="button" aria-disabled={busy} onClick={search}>
          Search
        </button>
      </div>
      <p class="hint" role="status">
        {busy && "Waiting for cameras to answer…"}
        {devices?.length === 0 &&
          "No camera answered. Turn ONVIF on in the camera. A search does not cross subnets or leave a container, so you may need to type its address."}
        {!!devices?.length && `${devices.length} found. Choose one.`}
      </p>
      <ErrorText error={error} />
      {devices?.map((device) => (
        <button
          key={device.url}
          type="button"
          class="button device"
          onClick={() => {
            setOpen(false);
            onPick(device);
          }}
        >
          <bdi>{[device.name, device.hardware].filter(Boolean).join(" · ") || "Camera"}</bdi>{" "}
          <span class="hint">{device.url}</span>
        </button>
      ))}
    </details>
  );
}

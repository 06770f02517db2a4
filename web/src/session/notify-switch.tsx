import { useEffect, useState } from "preact/hooks";
import { push } from "../api/alerts.ts";
import { useAction } from "../ui/hooks.ts";
import { ErrorText } from "../ui/notice.tsx";
import { obstacle, renew, turnOff, turnOn } from "./notifications.ts";
import { useRights } from "./rights.ts";

export function NotifySwitch() {
  const { admin } = useRights();
  const [endpoint, setEndpoint] = useState<string | null>(null);
  const [tested, setTested] = useState("");
  const { busy, error, run } = useAction();
  const hindrance = obstacle();

  useEffect(() => {
    run(() => renew().then(setEndpoint));
    // eslint-disable-next-line hooks/exhaustive-deps -- The browser is asked once.
  }, []);

  function toggle(event: Event) {
    event.preventDefault(); // It shows what is so, not what was asked for.
    setTested("");
    run(() => (endpoint === null ? turnOn() : turnOff()).then(setEndpoint));
  }

  async function test(to: string) {
    setTested("");
    const outcome = await push.test(to);
    setTested(outcome.ok ? "A test is on its way." : `The test failed: ${outcome.error ?? "no cause was given"}`);
  }

  return (
    <div class="notify-switch">
      <label class="checkbox">
        <input
          type="checkbox"
          role="switch"
          checked={endpoint !== null}
          disabled={hindrance !== null}
          aria-busy={busy}
          onClick={toggle}
        />
        Notify this device
      </label>
      {endpoint !== null && (
        <button type="button" class="button" aria-disabled={busy} onClick={() => run(() => test(endpoint))}>
          Send a test
        </button>
      )}
      <p class="hint" role="status">
        {hindrance ??
          (tested ||
            `One notification for each visit that is an alert${admin ? ", and one when a camera or a disk fails" : ""}. It comes even when the viewer is closed.`)}
      </p>
      <ErrorText error={error} />
    </div>
  );
}

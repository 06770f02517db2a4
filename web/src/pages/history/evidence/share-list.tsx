import { useFetched } from "../../../api/use-fetched.ts";
import { minute, parsePeriod } from "../../../time/period.ts";
import { dateText, minuteText } from "../../../time/wording.ts";
import { useAction } from "../../../ui/hooks.ts";
import { ErrorText } from "../../../ui/notice.tsx";
import { fetchShares, revokeShare } from "./api.ts";
import { periodText } from "./wording.ts";

export const expiryText = (expires: string) => `${dateText(Date.parse(expires))}, ${minuteText(Date.parse(expires))}`;

/** The links in force, of all the cameras that the user has. */
export function ShareList() {
  const { value: shares, error: loadError, reload } = useFetched(fetchShares, minute);
  const { busy, error, run } = useAction();
  return (
    <section class="share-list" aria-label="Links in force">
      <h3>Links in force</h3>
      {!shares && !loadError && <p class="hint">Loading…</p>}
      {shares?.length === 0 && <p class="hint">Nothing is shared.</p>}
      <ul>
        {shares?.map(({ id, camera, from, to, note, expires, created_by: maker }) => (
          <li key={id}>
            <div>
              <p id={`share-${id}`} class="evidence-range">
                <bdi>{camera}</bdi>
                {note && ": "}
                <bdi>{note}</bdi>
              </p>
              <p class="hint">{periodText(parsePeriod(from, to))}</p>
              <p class="hint">
                Until {expiryText(expires)}
                {maker && `, by ${maker}`}
              </p>
            </div>
            <button
              type="button"
              class="button"
              aria-describedby={`share-${id}`}
              aria-disabled={busy}
              onClick={() => run(() => revokeShare(id).finally(reload))}
            >
              Revoke
            </button>
          </li>
        ))}
      </ul>
      <ErrorText error={error ?? loadError} />
    </section>
  );
}

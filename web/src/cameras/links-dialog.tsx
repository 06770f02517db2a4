import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Links, NewLink } from "../api/links.ts";
import { useFetched } from "../api/use-fetched.ts";
import { minute } from "../time/period.ts";
import { dateText } from "../time/wording.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { useAction } from "../ui/hooks.ts";
import { ErrorText } from "../ui/notice.tsx";

function Address({ url }: { url: string }) {
  return (
    <div class="link-address">
      <code class="secret">{url}</code>
      <CopyButton text={url} />
    </div>
  );
}

interface Props {
  title: string;
  /** Only the first that is given counts. */
  links: Links;
  placeholder: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Makes, lists and revokes links of one kind. */
export function LinksDialog({ title, links: given, placeholder, onClose, children }: Props) {
  const [links] = useState(given);
  const { value: listed, error: loadError, reload } = useFetched(links.list, minute);
  const [label, setLabel] = useState("");
  const [made, setMade] = useState<NewLink | null>(null);
  const { busy, error, run } = useAction();

  function add(event: Event) {
    event.preventDefault();
    run(() => links.add(label.trim()).then(setMade).finally(reload));
  }

  async function revoke(id: string) {
    await links.revoke(id).finally(reload);
    if (made?.id === id) setMade(null);
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={add}>
        {children}
        {made ? (
          <>
            <p role="status">Copy it now. It is not shown again.</p>
            <Address url={made.url} />
            {made.rtsp_url && <Address url={made.rtsp_url} />}
          </>
        ) : (
          <>
            <Field label="Label" placeholder={placeholder} maxLength={200} value={label} onInput={setLabel} />
            <div class="actions">
              <button class="button primary" aria-disabled={busy}>
                Make link
              </button>
            </div>
          </>
        )}
        <section class="share-list" aria-label="Links in force">
          <h3>Links in force</h3>
          {listed?.length === 0 && <p class="hint">There are none.</p>}
          <ul>
            {listed?.map(({ id, label, cameras, created }) => (
              <li key={id}>
                <div>
                  <p id={`link-${id}`} class="evidence-range">
                    <bdi>{label || "No label"}</bdi>
                  </p>
                  <p class="hint">{`${cameras?.join(", ") ?? "All cameras"}, since ${dateText(Date.parse(created))}`}</p>
                </div>
                <button
                  type="button"
                  class="button"
                  aria-describedby={`link-${id}`}
                  aria-disabled={busy}
                  onClick={() => run(() => revoke(id))}
                >
                  Revoke
                </button>
              </li>
            ))}
          </ul>
        </section>
        <ErrorText error={error ?? loadError} />
      </form>
    </Dialog>
  );
}

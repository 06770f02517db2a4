import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Icon } from "./icon.tsx";
import { Notice } from "./notice.tsx";

interface Props {
  title: string;
  about?: string;
  /** Beside the title. */
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, about, action, children }: Props) {
  const id = useId();
  return (
    <section class="sheet" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {action}
        {about && <p class="hint">{about}</p>}
      </header>
      {children}
    </section>
  );
}

export function AddButton({ text, primary, onClick }: { text: string; primary?: boolean; onClick: () => void }) {
  return (
    <button type="button" class={primary ? "button primary" : "button"} onClick={onClick}>
      <Icon name="add" />
      {text}
    </button>
  );
}

interface EntryProps {
  name: string;
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** One thing in a card's list. */
export function Entry({ name, badge, actions, children }: EntryProps) {
  return (
    <li class="entry">
      <h3>
        <bdi>{name}</bdi> {badge}
      </h3>
      <div class="details">{children}</div>
      {actions && <div class="actions">{actions}</div>}
    </li>
  );
}

export type Tone = "good" | "warn" | "bad";

export function Badge({ tone, children }: { tone?: Tone; children: string }) {
  return (
    <span class="pill" data-tone={tone}>
      {children}
    </span>
  );
}

/** Stands in for a page whose content has not come. */
export function Loading({ what, error }: { what: string; error: Error | null }) {
  return (
    <main>
      {error ? (
        <Notice icon="warning" title={`The ${what} did not load`}>
          <p>{error.message}</p>
          <p>This page keeps trying.</p>
        </Notice>
      ) : (
        <Notice title={`Loading the ${what}`} />
      )}
    </main>
  );
}

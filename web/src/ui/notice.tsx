import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon.tsx";

/** Fills a space that has nothing else to show. Without an icon it has a spinner. */
export function Notice({ icon, title, children }: { icon?: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      {icon ? <Icon name={icon} /> : <span class="spinner" />}
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function ErrorText({ error }: { error: Error | null }) {
  return (
    error && (
      <p class="error" role="alert">
        {error.message}
      </p>
    )
  );
}

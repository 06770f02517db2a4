import type { VNode } from "preact";
import type { AlertSettings, AlertStatus } from "../../api/alerts.ts";

/** What the page gives each of its cards. */
export interface SectionProps {
  settings: AlertSettings;
  /** Null while the server does not answer. */
  status: AlertStatus | null;
  open: (dialog: VNode) => void;
  /** Closes any dialog, and fetches everything again. */
  done: () => void;
  reload: () => void;
}

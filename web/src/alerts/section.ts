import type { VNode } from "preact";
import type { AlertSettings, AlertStatus } from "../api/alerts.ts";

/** What the page gives each of its cards. */
export interface SectionProps {
  settings: AlertSettings;
  status: AlertStatus;
  open: (dialog: VNode) => void;
  /** Closes any dialog, and fetches everything again. */
  done: () => void;
}

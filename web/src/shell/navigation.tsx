import { useId, useRef } from "preact/hooks";
import { href, type Route } from "../route.ts";
import { useRights } from "../session/rights.ts";
import { useMedia } from "../ui/hooks.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { mostCounted } from "./use-unseen-alerts.ts";

export const pageNames = {
  cameras: "Cameras",
  review: "Review",
  search: "Search",
  changes: "Who took this?",
  history: "History",
  counts: "Counts",
  speech: "Speech",
  alerts: "Alerts",
  diagnostics: "Diagnostics",
  accounts: "Accounts",
};

export type Page = keyof typeof pageNames;

type Destination = [Route & { page: Page }, IconName];

interface Props {
  page: Page;
  /** The camera that is open. */
  camera: string | null;
  unseenAlerts: number;
}

/** Where there is no room for every page, those of daily use stay, and the others are under More. */
export function Navigation({ page, camera, unseenAlerts }: Props) {
  const { owner } = useRights();
  const roomy = useMedia("(min-width: 1240px)");
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const daily: Destination[] = [
    [{ page: "cameras" }, "camera"],
    [{ page: "review", query: "" }, "inbox"],
    [{ page: "search", query: "" }, "search"],
    [{ page: "history", camera, at: null }, "history"],
  ];
  const others: Destination[] = [
    [{ page: "counts" }, "chart"],
    [{ page: "speech" }, "microphone"],
    ...(owner ? [[{ page: "alerts", camera: null }, "bell"] satisfies Destination] : []),
    [{ page: "diagnostics" }, "activity"],
  ];
  const link = ([route, icon]: Destination) => (
    <a key={route.page} href={href(route)} aria-current={route.page === page ? "page" : undefined}>
      <Icon name={icon} />
      {pageNames[route.page]}
      {route.page === "review" && unseenAlerts > 0 && (
        <span class="unseen-count">
          {unseenAlerts > mostCounted ? `${mostCounted}+` : unseenAlerts}
          <span class="unseen"> unseen</span>
        </span>
      )}
    </a>
  );
  return (
    <nav aria-label="Pages">
      {daily.map(link)}
      {roomy ? (
        others.map(link)
      ) : (
        <>
          <button type="button" popoverTarget={id} aria-current={others.some(([route]) => route.page === page) || undefined}>
            <Icon name="more" />
            More
          </button>
          <div class="more-pages" id={id} ref={menu} popover="auto" onClick={() => menu.current?.hidePopover()}>
            {others.map(link)}
          </div>
        </>
      )}
    </nav>
  );
}

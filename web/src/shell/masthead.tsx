import { AccountMenu } from "../session/account-menu.tsx";
import { useRights } from "../session/rights.ts";
import logo from "../logo.svg";
import { href, type Route } from "../route.ts";
import { Icon, type IconName } from "../ui/icon.tsx";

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

type Page = keyof typeof pageNames;

function skipToPage() {
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  main?.focus();
}

/** On a phone, its links are a bar at the bottom. */
export function Masthead({ page, camera }: { page: Page; camera: string | null }) {
  const { owner } = useRights();
  const link = (route: Route & { page: Page }, icon: IconName) => (
    <a href={href(route)} aria-current={route.page === page ? "page" : undefined}>
      <Icon name={icon} />
      {pageNames[route.page]}
    </a>
  );
  return (
    <header class="masthead">
      <button type="button" class="button skip" onClick={skipToPage}>
        Skip to the page
      </button>
      <a class="brand" href={href({ page: "cameras" })}>
        <img src={logo} alt="" width={24} height={24} />
        Watchword
      </a>
      <nav aria-label="Pages">
        {link({ page: "cameras" }, "camera")}
        {link({ page: "history", camera, at: null }, "history")}
        {link({ page: "counts" }, "chart")}
        {link({ page: "speech" }, "microphone")}
        {owner && link({ page: "alerts", camera: null }, "bell")}
        {link({ page: "diagnostics" }, "activity")}
      </nav>
      <AccountMenu />
    </header>
  );
}

import { useEffect } from "preact/hooks";
import { type Server, useServer } from "./api/use-server.ts";
import { LivePage } from "./cameras/live-page.tsx";
import { CountsPage } from "./counts/counts-page.tsx";
import { HistoryPage } from "./history/history-page.tsx";
import logo from "./logo.svg";
import { href, parseRoute, type Route } from "./route.ts";
import { SetupPage } from "./setup/setup-page.tsx";
import { SignIn } from "./sign-in.tsx";
import { SpeechPage } from "./speech/speech-page.tsx";
import { useTranscriber } from "./speech/use-transcriber.ts";
import { Banners } from "./status/banners.tsx";
import { SpeechStatusLine, StatusLine, StorageStatusLine } from "./status/status-line.tsx";
import { useBrowserValue } from "./ui/hooks.ts";
import { Notice } from "./ui/notice.tsx";

const currentRoute = () => parseRoute(location.hash);

const pageNames = { cameras: "Cameras", history: "History", counts: "Counts", speech: "Speech", alerts: "Alerts", diagnostics: "Diagnostics", accounts: "Accounts" };

function CameraPages({ server, route }: { server: Server; route: Route }) {
  const { cameras } = server;
  if (!cameras) {
    return (
      <main>
        <Notice title="Waiting for the server" />
      </main>
    );
  }
  if (route.page === "history") return <HistoryPage server={server} cameras={cameras} route={route} />;
  if (route.page === "setup") return <SetupPage server={server} cameras={cameras} id={route.id} section={route.section} />;
  if (route.page === "counts") return <CountsPage cameras={cameras} />;
  return <LivePage server={server} cameras={cameras} openId={route.page === "camera" ? route.id : null} />;
}

export function App() {
  const server = useServer();
  const transcriber = useTranscriber();
  const route = useBrowserValue(window, "hashchange", currentRoute);
  const openId = "id" in route ? route.id : null;
  const page = route.page === "camera" || route.page === "setup" ? "cameras" : route.page;
  const subject = page === "cameras" ? openId : pageNames[page];
  const links = [
    { page: "cameras" },
    { page: "history", camera: openId, at: null },
    { page: "counts" },
    { page: "speech" },
  ] as const;

  useEffect(() => {
    document.title = subject === null ? "Watchword" : `${subject} · Watchword`;
  }, [subject]);

  if (server.problem?.status === 401) return <SignIn />;
  return (
    <>
      <header class="masthead">
        <a href={href({ page: "cameras" })}>
          <img src={logo} alt="" width={24} height={24} />
          Watchword
        </a>
        <nav aria-label="Pages">
          {links.map((link) => (
            <a key={link.page} href={href(link)} aria-current={link.page === page ? "page" : undefined}>
              {pageNames[link.page]}
            </a>
          ))}
        </nav>
        <span class="version">{server.stats?.version}</span>
      </header>
      <Banners server={server} purpose={page === "speech" ? "speech" : "detector"} />
      {page === "speech" ? (
        <SpeechPage server={server} transcriber={transcriber} />
      ) : (
        <CameraPages server={server} route={route} />
      )}
      {page === "cameras" && <StatusLine stats={server.stats} camera={openId} />}
      {(page === "history" || page === "counts") && <StorageStatusLine stats={server.stats} />}
      {page === "speech" && <SpeechStatusLine stats={server.stats} />}
    </>
  );
}

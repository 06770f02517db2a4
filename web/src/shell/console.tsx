import { useContext, useEffect } from "preact/hooks";
import { answeringNode } from "../api/nodes.ts";
import { useServer } from "../api/use-server.ts";
import { AccountsPage } from "../pages/accounts/accounts-page.tsx";
import { AlertsPage } from "../pages/alerts/alerts-page.tsx";
import { ChangesPage } from "../pages/changes/changes-page.tsx";
import { CountsPage } from "../pages/counts/counts-page.tsx";
import { DiagnosticsPage } from "../pages/diagnostics/diagnostics-page.tsx";
import { useSamples } from "../pages/diagnostics/use-samples.ts";
import { HistoryPage } from "../pages/history/history-page.tsx";
import { LivePage } from "../pages/live/live-page.tsx";
import { ReviewPage } from "../pages/review/review-page.tsx";
import { SearchPage } from "../pages/search/search-page.tsx";
import { SetupPage } from "../pages/setup/setup-page.tsx";
import { SpeechPage } from "../pages/speech/speech-page.tsx";
import { useTranscriber } from "../pages/speech/use-transcriber.ts";
import { href, meantName, parseRoute } from "../route.ts";
import { CurrentSession, useRights } from "../session/rights.ts";
import { Banners } from "../status/banners.tsx";
import { SpeechStatusLine, StatusLine, StorageStatusLine } from "../status/status-line.tsx";
import { useBrowserValue } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Masthead } from "./masthead.tsx";
import { ModeSwitch } from "./modes/mode-switch.tsx";
import { SnoozeList } from "./modes/snoozes.tsx";
import { useMode } from "./modes/use-mode.ts";
import { Navigation, pageNames } from "./navigation.tsx";
import { useUnseenAlerts } from "./use-unseen-alerts.ts";

const currentRoute = () => parseRoute(location.hash);

function NotAllowed({ who }: { who: string }) {
  return (
    <main>
      <Notice icon="lock" title={`This page is for ${who}`}>
        <p>Log in with another account, or ask an admin to change yours.</p>
        <a class="button" href={href({ page: "cameras" })}>
          Go to the cameras
        </a>
      </Notice>
    </main>
  );
}

/** Everything behind the login. */
export function Console() {
  const server = useServer();
  const { cameras, stats, nodes, connection } = server;
  const node = answeringNode(nodes);
  const samples = useSamples(stats, node?.id);
  const transcriber = useTranscriber();
  const mode = useMode(server);
  const unseenAlerts = useUnseenAlerts(server);
  const { refresh } = useContext(CurrentSession);
  const { admin, owner } = useRights();
  const route = useBrowserValue(window, "hashchange", currentRoute);
  const meant = (name: string) => meantName(name, cameras?.map(({ id }) => id) ?? []);
  const openId = "id" in route ? meant(route.id) : null;
  const page = route.page === "camera" || route.page === "setup" ? "cameras" : route.page;
  const subject = page === "cameras" ? openId : pageNames[page];
  const loggedOut = server.problem?.status === 401;

  useEffect(() => {
    document.title = subject === null ? "Watchword" : `${subject} · Watchword`;
    scrollTo(0, 0);
  }, [subject, route.page]);

  // The server closes the sockets of a login that has changed.
  useEffect(() => {
    if (loggedOut || connection > 1) refresh();
  }, [loggedOut, connection, refresh]);

  // A warning comes and goes within seconds, and its banner would move the picture under someone who draws on it.
  const problemsAreTold = page === "diagnostics" || (route.page === "setup" && stats?.health.status === "warning");

  function content() {
    if (route.page === "speech") return <SpeechPage server={server} transcriber={transcriber} />;
    if (route.page === "setup" && !admin) return <NotAllowed who="admins" />;
    if ((page === "alerts" || page === "accounts") && !owner) return <NotAllowed who="admins of all cameras" />;
    if (!cameras) {
      return (
        <main>
          <Notice title="Waiting for the server" />
        </main>
      );
    }
    switch (route.page) {
      case "setup":
        return <SetupPage server={server} cameras={cameras} id={meant(route.id)} section={route.section} />;
      case "history":
        return <HistoryPage server={server} cameras={cameras} route={route} />;
      case "review":
        return <ReviewPage server={server} query={route.query} />;
      case "search":
        return <SearchPage server={server} cameras={cameras} query={route.query} />;
      case "changes":
        return <ChangesPage server={server} cameras={cameras} query={route.query} />;
      case "counts":
        return <CountsPage server={server} cameras={cameras} route={route} />;
      case "alerts":
        return <AlertsPage cameras={cameras} offered={route.camera && meant(route.camera)} current={stats !== null} />;
      case "diagnostics":
        return <DiagnosticsPage cameras={cameras} nodes={nodes} samples={samples} current={stats !== null} />;
      case "accounts":
        return <AccountsPage cameras={cameras} />;
      default:
        return <LivePage server={server} cameras={cameras} openId={openId} />;
    }
  }

  return (
    <>
      <Masthead>
        <Navigation page={page} camera={openId} unseenAlerts={unseenAlerts} />
        {mode && <ModeSwitch {...mode} cameras={cameras ?? []} camera={openId} />}
      </Masthead>
      {mode && <SnoozeList {...mode} />}
      <Banners server={server} purpose={page === "speech" ? "speech" : "detector"} listed={problemsAreTold} />
      {content()}
      {page === "cameras" && <StatusLine stats={stats} node={node} camera={openId} />}
      {(page === "history" || page === "counts") && <StorageStatusLine stats={stats} node={node} />}
      {page === "speech" && <SpeechStatusLine stats={stats} node={node} />}
    </>
  );
}

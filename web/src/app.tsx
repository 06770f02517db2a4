import { useEffect } from "preact/hooks";
import { useServer } from "./api/use-server.ts";
import { LivePage } from "./cameras/live-page.tsx";
import logo from "./logo.svg";
import { href, parseRoute } from "./route.ts";
import { SignIn } from "./sign-in.tsx";
import { Banners } from "./status/banners.tsx";
import { StatusLine } from "./status/status-line.tsx";
import { useBrowserValue } from "./ui/hooks.ts";
import { Notice } from "./ui/notice.tsx";

const currentRoute = () => parseRoute(location.hash);

export function App() {
  const server = useServer();
  const route = useBrowserValue(window, "hashchange", currentRoute);
  const openId = route.page === "camera" ? route.id : null;

  useEffect(() => {
    document.title = openId === null ? "Watchword" : `${openId} · Watchword`;
  }, [openId]);

  if (server.problem?.status === 401) return <SignIn />;
  return (
    <>
      <header class="masthead">
        <a href={href({ page: "cameras" })}>
          <img src={logo} alt="" width={24} height={24} />
          Watchword
        </a>
        <span class="version">{server.stats?.version}</span>
      </header>
      <Banners server={server} />
      {server.cameras ? (
        <LivePage server={server} cameras={server.cameras} openId={openId} />
      ) : (
        <main>
          <Notice title="Waiting for the server" />
        </main>
      )}
      <StatusLine stats={server.stats} camera={openId} />
    </>
  );
}

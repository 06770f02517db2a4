import { useEffect } from "preact/hooks";
import { useServer } from "./api/use-server.ts";
import { LivePage } from "./cameras/live-page.tsx";
import logo from "./logo.svg";
import { href, parseRoute } from "./route.ts";
import { SignIn } from "./sign-in.tsx";
import { SpeechPage } from "./speech/speech-page.tsx";
import { useTranscriber } from "./speech/use-transcriber.ts";
import { Banners } from "./status/banners.tsx";
import { SpeechStatusLine, StatusLine } from "./status/status-line.tsx";
import { useBrowserValue } from "./ui/hooks.ts";
import { Notice } from "./ui/notice.tsx";

const currentRoute = () => parseRoute(location.hash);

export function App() {
  const server = useServer();
  const transcriber = useTranscriber();
  const route = useBrowserValue(window, "hashchange", currentRoute);
  const openId = route.page === "camera" ? route.id : null;
  const speech = route.page === "speech";
  const subject = speech ? "Speech" : openId;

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
          <a href={href({ page: "cameras" })} aria-current={speech ? undefined : "page"}>
            Cameras
          </a>
          <a href={href({ page: "speech" })} aria-current={speech ? "page" : undefined}>
            Speech
          </a>
        </nav>
        <span class="version">{server.stats?.version}</span>
      </header>
      <Banners server={server} purpose={speech ? "speech" : "detector"} />
      {speech ? (
        <SpeechPage server={server} transcriber={transcriber} />
      ) : server.cameras ? (
        <LivePage server={server} cameras={server.cameras} openId={openId} />
      ) : (
        <main>
          <Notice title="Waiting for the server" />
        </main>
      )}
      {speech ? <SpeechStatusLine stats={server.stats} /> : <StatusLine stats={server.stats} camera={openId} />}
    </>
  );
}

import { useMemo } from "preact/hooks";
import { accounts } from "./api/accounts.ts";
import { wallLink } from "./api/urls.ts";
import { useFetched } from "./api/use-fetched.ts";
import { LoginPage } from "./pages/login/login-page.tsx";
import { WallPage } from "./pages/wall/wall-page.tsx";
import { CurrentSession } from "./session/rights.ts";
import { Console } from "./shell/console.tsx";
import { minute } from "./time/period.ts";
import { Loading } from "./ui/card.tsx";
import { useBrowserValue } from "./ui/hooks.ts";

function Viewer() {
  const { value, error, reload } = useFetched(accounts.session, minute);
  const session = useMemo(() => value && { ...value, refresh: reload }, [value, reload]);
  if (!session) return <Loading what="viewer" error={error} />;
  return (
    <CurrentSession.Provider value={session}>{session.user ? <Console /> : <LoginPage />}</CurrentSession.Provider>
  );
}

export function App() {
  const link = useBrowserValue(window, "hashchange", wallLink);
  return link === undefined ? <Viewer /> : <WallPage key={link} />;
}

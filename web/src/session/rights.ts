import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Session } from "../api/accounts.ts";

/** What to offer. It is the server that enforces them. */
interface Rights {
  /** May change, tune, steer, record and star every camera that they see. */
  admin: boolean;
  /** An admin of all cameras, who may also add and remove them, and manage alerts and accounts. */
  owner: boolean;
}

export const CurrentSession = createContext<Session & { refresh: () => void }>({
  login: "account",
  user: null,
  refresh: () => undefined,
});

export function useRights(): Rights {
  const { user } = useContext(CurrentSession);
  return { admin: user?.role === "admin", owner: user?.role === "admin" && user.cameras === null };
}

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { User } from "../api/accounts.ts";

/** What to offer. It is the server that enforces them. */
export interface Rights {
  /** May change, tune, steer, record and star every camera that they see. */
  admin: boolean;
  /** An admin of all cameras, who may also add and remove them, and manage alerts and accounts. */
  owner: boolean;
}

export const CurrentUser = createContext<Pick<User, "role" | "cameras">>({ role: "admin", cameras: null });

export function useRights(): Rights {
  const { role, cameras } = useContext(CurrentUser);
  return { admin: role === "admin", owner: role === "admin" && cameras === null };
}

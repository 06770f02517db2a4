import { get, request, send } from "./client.ts";

export type Role = "admin" | "viewer";
export type Priority = "low" | "normal" | "high" | "critical";

export interface User {
  name: string;
  role: Role;
  /** Null for all, those added later included. */
  cameras: string[] | null;
}

export interface Session {
  /** What the server asks for. */
  login: "none" | "token" | "account";
  /** Null when not logged in. Nameless with the server's token, and where there is no login. */
  user: (Omit<User, "name"> & { name: string | null }) | null;
}

export interface Token {
  id: string;
  user: string;
  label: string;
  max_priority: Priority;
  requests_per_minute: number | null;
  created: string;
}

const session = "/api/v1/session";
const users = "/api/v1/users";
const tokens = "/api/v1/tokens";
const under = (path: string, name: string) => `${path}/${encodeURIComponent(name)}`;

export const accounts = {
  session: () => get<Session>(session),
  logIn: (name: string, password: string) => send("POST", session, { name, password }),
  logInWithToken: (token: string) => request(session, { method: "POST", headers: { Authorization: `Bearer ${token}` } }),
  logOut: () => request(session, { method: "DELETE" }),
  changePassword: (current: string, password: string) => send("PUT", `${session}/password`, { current, password }),
  users: async () => (await get<{ users: User[] }>(users)).users,
  addUser: (user: object) => send("POST", users, user),
  changeUser: (name: string, patch: object) => send("PATCH", under(users, name), patch),
  removeUser: (name: string) => request(under(users, name), { method: "DELETE" }),
  tokens: async () => (await get<{ tokens: Token[] }>(tokens)).tokens,
  /** Gives the secret, which the server shows only this once. */
  addToken: async (token: object) => ((await (await send("POST", tokens, token)).json()) as { token: string }).token,
  removeToken: (id: string) => request(under(tokens, id), { method: "DELETE" }),
};

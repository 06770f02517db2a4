import { byId, dataOf, http } from "./client.ts";
import type { Body, Schemas } from "./types.ts";

export type Session = Schemas["Session"];
export type Token = Schemas["Token"];
/** Only a session's user can be nameless. */
export type User = Schemas["User"] & { name: string };
export type Role = User["role"];
export type Priority = Token["max_priority"];

export const accounts = {
  session: () => dataOf(http.GET("/api/v1/session")),
  logIn: (name: string, password: string) => http.POST("/api/v1/session", { body: { name, password } }),
  logInWithToken: (token: string) => http.POST("/api/v1/session", { headers: { Authorization: `Bearer ${token}` } }),
  logOut: () => http.DELETE("/api/v1/session"),
  changePassword: (current: string, password: string) =>
    http.PUT("/api/v1/session/password", { body: { current, password } }),
  users: async () => (await dataOf(http.GET("/api/v1/users"))).users as User[],
  addUser: (body: Body<"/api/v1/users", "post">) => http.POST("/api/v1/users", { body }),
  changeUser: (name: string, body: Body<"/api/v1/users/{name}", "patch">) =>
    http.PATCH("/api/v1/users/{name}", { params: { path: { name } }, body }),
  removeUser: (name: string) => http.DELETE("/api/v1/users/{name}", { params: { path: { name } } }),
  tokens: async () => (await dataOf(http.GET("/api/v1/tokens"))).tokens,
  /** Gives the secret, which the server shows only this once. */
  addToken: async (body: Body<"/api/v1/tokens", "post">) => (await dataOf(http.POST("/api/v1/tokens", { body }))).token,
  removeToken: (id: string) => http.DELETE("/api/v1/tokens/{id}", byId(id)),
};

import type { User } from "../api/accounts.ts";

export const roleNames = { admin: "Admin", viewer: "Viewer" };

const list = new Intl.ListFormat("en");

export function reach({ cameras }: Pick<User, "cameras">): string {
  if (cameras === null) return "All cameras";
  return cameras.length === 0 ? "No camera" : `Only ${list.format(cameras.map((id) => `“${id}”`))}`;
}

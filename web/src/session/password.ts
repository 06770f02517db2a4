import { ApiError } from "../api/client.ts";

export const passwordHint = "At least 8 characters. A few words are easy to remember and hard to guess.";

/** A slip in one's own password would lock one out. */
export function checkRepeated({ password, again }: { password: string; again: string }): void {
  if (password !== again) throw new ApiError("The two passwords differ.", 400, "again");
}

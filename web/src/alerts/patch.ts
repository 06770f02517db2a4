import { ApiError } from "../api/client.ts";

const isEmpty = (value: unknown) => value === "" || (Array.isArray(value) && value.length === 0);

/** A merge patch of what differs. What was emptied is removed, so that its default holds again. */
export function changes<T extends object>(before: Partial<T>, after: T): Record<string, unknown> {
  const stored = (value: unknown) => (value === undefined || isEmpty(value) ? null : value);
  return Object.fromEntries(
    Object.entries(after)
      .map(([key, value]) => [key, stored(value)] as const)
      .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(stored(before[key as keyof T]))),
  );
}

/** A patch under a name that is taken would change what has it. */
export function newName(typed: string, taken: object = {}): string {
  const name = typed.trim();
  if (name === "") throw new ApiError("Give it a name.", 400, "name");
  if (Object.hasOwn(taken, name)) throw new ApiError(`“${name}” is taken. Choose another name.`, 409, "name");
  return name;
}

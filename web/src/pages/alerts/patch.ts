import { alerts } from "../../api/alerts.ts";
import { ApiError, removedElsewhere } from "../../api/client.ts";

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

type Section = "rules" | "webhooks";

/** `exists` is a condition. Without it, a patch would remake a removed entry, or change one whose name is taken. */
async function patchEntry(section: Section, name: string, patch: object, exists: boolean, unmet: ApiError) {
  await alerts.change({ [section]: { [name]: { ...patch, exists } } }).catch((error: unknown) => {
    throw error instanceof ApiError && error.status === 409 && error.param === `${section}.${name}` ? unmet : error;
  });
}

export const changeEntry = (section: Section, name: string, patch: object) =>
  patchEntry(section, name, patch, true, removedElsewhere(`The ${section === "rules" ? "rule" : "webhook"} “${name}”`));

export async function addEntry(section: Section, typedName: string, entry: object): Promise<void> {
  const name = typedName.trim();
  if (name === "") throw new ApiError("Give it a name.", 400, "name");
  await patchEntry(section, name, entry, false, new ApiError(`“${name}” is taken. Choose another name.`, 409, "name"));
}

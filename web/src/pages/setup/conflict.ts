import { ApiError, removedElsewhere } from "../../api/client.ts";
import { applied, type Patch, type Path, valueAt } from "./merge-patch.ts";

/** A patch gives these as whole lists, so it would undo what others have done to them. */
const listsOf = (patch: Patch): [name: string, path: Path][] => [
  ["privacy masks", ["privacy_masks"]],
  ["motion masks", ["motion", "masks"]],
  ["silenced things", ["dismissed"]],
  ...Object.keys(patch.objects ?? {}).map((label): [string, Path] => ["label masks", ["objects", label, "masks"]]),
];

/** Where each kind is kept, and a key that no whole one lacks. */
const namedShapes = { zone: ["zones", "polygon"], line: ["lines", "from"] } as const;

const changedElsewhere = (what: string) =>
  new ApiError(`${what}, perhaps in another tab. Nothing was saved. Look at the picture, and try again.`, 409);

export const touchesShapes = (patch: Patch) =>
  [...listsOf(patch).map(([, path]) => path), ["zones"], ["lines"]].some((path) => valueAt(patch, path) !== undefined);

/** Why a patch that was made for the camera as `base` does not fit it as it is `now`. Null if it fits. */
export function conflict(base: object, now: object, patch: Patch): ApiError | null {
  const textAt = (camera: unknown, path: Path) => JSON.stringify(valueAt(camera, path) ?? []);
  // A save whose answer was lost is sent again.
  const isDone = (path: Path) => textAt(now, path) === textAt(applied(now, patch), path);

  for (const [name, path] of listsOf(patch)) {
    if (!isDone(path) && textAt(now, path) !== textAt(base, path)) {
      return changedElsewhere(`The ${name} have been changed`);
    }
  }
  for (const [kind, [section, needed]] of Object.entries(namedShapes)) {
    if (isDone([section])) continue;
    const entries = Object.entries(valueAt(patch, [section]) ?? {});
    const has = (camera: object, name: string) => valueAt(camera, [section, name, needed]) !== undefined;
    // Of a rename, the old name comes first.
    for (const [name, value] of entries.sort(([, a], [, b]) => Number(b === null) - Number(a === null))) {
      const isNew = !has(base, name) && has(patch, name);
      if (isNew && has(now, name)) return changedElsewhere(`A ${kind} “${name}” has been added`);
      if (!isNew && !has(now, name) && (value !== null || entries.length > 1)) {
        return removedElsewhere(`The ${kind} “${name}”`);
      }
    }
  }
  return null;
}

// JSON merge patches (RFC 7396). Keys may be users' names, such as "constructor", so only own keys are read.

export type Patch = Record<string, unknown>;
export type Path = readonly string[];

const isMap = (value: unknown): value is Patch => typeof value === "object" && value !== null && !Array.isArray(value);

export function valueAt(document: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined), document);
}

export function patchAt(path: Path, value: unknown): Patch {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as Patch;
}

export function applied(document: unknown, patch: unknown): unknown {
  if (!isMap(patch)) return patch;
  const entries = new Map(isMap(document) ? Object.entries(document) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) entries.delete(key);
    else entries.set(key, applied(entries.get(key), value));
  }
  return Object.fromEntries(entries);
}

/** The patch that takes this one back. It touches nothing else, so it spares what others have changed since. */
export function inverse(document: unknown, patch: Patch): Patch {
  const entries = Object.entries(patch).map(([key, value]) => {
    const before = valueAt(document, [key]);
    // A top-level section stays, as others may have added to it.
    return [key, isMap(value) ? restoring(before ?? {}, value) : (before ?? null)];
  });
  return Object.fromEntries(entries) as Patch;
}

function restoring(before: unknown, patch: unknown): unknown {
  if (!isMap(patch) || !isMap(before)) return before ?? null;
  return Object.fromEntries(
    Object.entries(patch).map(([key, value]) => [key, restoring(valueAt(before, [key]), value)]),
  );
}

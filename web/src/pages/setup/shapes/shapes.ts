import type { Camera, Point } from "../../../api/types.ts";
import { type Patch, patchAt, valueAt } from "../merge-patch.ts";

export const kindNames = { zone: "Zone", line: "Line", motion: "Motion mask", privacy: "Privacy mask" };
export type Kind = keyof typeof kindNames;
export const kinds = Object.keys(kindNames) as Kind[];

export interface ShapeId {
  kind: Kind;
  /** A mask has none of its own, and is called by its place in the list. */
  name: string;
}

export interface Shape extends ShapeId {
  points: Point[];
}

const paths = { zone: ["zones"], line: ["lines"], motion: ["motion", "masks"], privacy: ["privacy_masks"] };

export const isMask = (kind: Kind) => kind === "motion" || kind === "privacy";
export const isSame = (a: ShapeId, b: ShapeId | null | undefined) => a.kind === b?.kind && a.name === b.name;
export const leastPoints = (kind: Kind) => (kind === "line" ? 2 : 3);

function ofKind(camera: Camera, kind: Kind): Shape[] {
  if (isMask(kind)) {
    const masks = (valueAt(camera, paths[kind]) ?? []) as Point[][];
    return masks.map((points, index) => ({ kind, name: `${kindNames[kind]} ${index + 1}`, points }));
  }
  const shapes =
    kind === "zone"
      ? Object.entries(camera.zones ?? {}).map(([name, { polygon }]) => ({ kind, name, points: polygon }))
      : Object.entries(camera.lines ?? {}).map(([name, { from, to }]) => ({ kind, name, points: [from, to] }));
  return shapes.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

export const shapesOf = (camera: Camera) => kinds.flatMap((kind) => ofKind(camera, kind));

export function freeName(camera: Camera, kind: Kind): string {
  const taken = new Set(ofKind(camera, kind).map(({ name }) => name));
  let number = 1;
  while (taken.has(`${kindNames[kind]} ${number}`)) number++;
  return `${kindNames[kind]} ${number}`;
}

/** The patch that adds or reshapes a shape, or with null, deletes it. */
export function reshaping(camera: Camera, { kind, name }: ShapeId, points: Point[] | null): Patch {
  if (isMask(kind)) {
    const masks = new Map<string, Point[] | null>(ofKind(camera, kind).map((mask) => [mask.name, mask.points]));
    return patchAt(paths[kind], [...masks.set(name, points).values()].filter(Boolean));
  }
  const value = points && (kind === "zone" ? { polygon: points } : { from: points[0], to: points[1] });
  return patchAt([...paths[kind], name], value);
}

/** The patch that renames a zone or a line, or why there is none. */
export function renaming(camera: Camera, { kind, name }: ShapeId, wanted: string): Patch | Error {
  const named = valueAt(camera, paths[kind]);
  if (wanted === "") return new Error(`Give the ${kind} a name.`);
  if (valueAt(named, [wanted])) return new Error(`Another ${kind} has this name. Choose a different one.`);
  return patchAt(paths[kind], { [name]: null, [wanted]: valueAt(named, [name]) ?? {} });
}

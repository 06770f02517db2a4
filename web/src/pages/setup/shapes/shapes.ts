import type { Camera, Point } from "../../../api/types.ts";
import { applied, type Patch, patchAt, valueAt } from "../merge-patch.ts";

export const kindNames = {
  zone: "Zone",
  line: "Line",
  motion: "Motion mask",
  privacy: "Privacy mask",
  label: "Label mask",
};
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

export const isMask = (kind: Kind) => kind !== "zone" && kind !== "line";
export const isSame = (a: ShapeId, b: ShapeId | null | undefined) => a.kind === b?.kind && a.name === b.name;
export const leastPoints = (kind: Kind) => (kind === "line" ? 2 : 3);

/** A label mask is called "No person 1", and so on. */
export const maskedLabel = ({ name }: ShapeId) => name.slice("No ".length, name.lastIndexOf(" "));
const stemOf = (kind: Kind, label: string) => (kind === "label" ? `No ${label}` : kindNames[kind]);
const pathOf = (kind: Kind, label = "") => (kind === "label" ? ["objects", label, "masks"] : paths[kind]);

function masksOf(camera: Camera, kind: Kind, label = ""): Shape[] {
  const masks = (valueAt(camera, pathOf(kind, label)) ?? []) as Point[][];
  return masks.map((points, index) => ({ kind, name: `${stemOf(kind, label)} ${index + 1}`, points }));
}

function ofKind(camera: Camera, kind: Kind): Shape[] {
  if (kind === "label") return Object.keys(camera.objects ?? {}).flatMap((label) => masksOf(camera, kind, label));
  if (isMask(kind)) return masksOf(camera, kind);
  const shapes =
    kind === "zone"
      ? Object.entries(camera.zones ?? {}).map(([name, { polygon }]) => ({ kind, name, points: polygon }))
      : Object.entries(camera.lines ?? {}).map(([name, { from, to }]) => ({ kind, name, points: [from, to] }));
  return shapes.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

export const shapesOf = (camera: Camera) => kinds.flatMap((kind) => ofKind(camera, kind));

/** Those that a model can give. */
export const modelLabels = ({ labels }: Camera) => labels.filter((label) => label !== "unknown");

export function freeName(camera: Camera, kind: Kind, label?: string): string {
  const stem = stemOf(kind, label ?? modelLabels(camera)[0] ?? "person");
  const taken = new Set(ofKind(camera, kind).map(({ name }) => name));
  let number = 1;
  while (taken.has(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

/** The patch that adds or reshapes a shape, or with null, deletes it. */
export function reshaping(camera: Camera, { kind, name }: ShapeId, points: Point[] | null): Patch {
  if (isMask(kind)) {
    const label = maskedLabel({ kind, name });
    const masks = new Map<string, Point[] | null>(masksOf(camera, kind, label).map((mask) => [mask.name, mask.points]));
    return patchAt(pathOf(kind, label), [...masks.set(name, points).values()].filter(Boolean));
  }
  const value = points && (kind === "zone" ? { polygon: points } : { from: points[0], to: points[1] });
  return patchAt([...pathOf(kind), name], value);
}

/** The patch that hands a label mask to another label, under the name `to`. */
export const relabelling = (camera: Camera, mask: Shape, to: ShapeId) =>
  applied(reshaping(camera, mask, null), reshaping(camera, to, mask.points)) as Patch;

/** The patch that renames a zone or a line, or why there is none. */
export function renaming(camera: Camera, { kind, name }: ShapeId, wanted: string): Patch | Error {
  const named = valueAt(camera, pathOf(kind));
  if (wanted === "") return new Error(`Give the ${kind} a name.`);
  if (valueAt(named, [wanted])) return new Error(`Another ${kind} has this name. Choose a different one.`);
  return patchAt(pathOf(kind), { [name]: null, [wanted]: valueAt(named, [name]) ?? {} });
}

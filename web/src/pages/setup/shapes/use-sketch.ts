import { useState } from "preact/hooks";
import type { Point } from "../../../api/types.ts";
import type { Editor } from "../editor.ts";
import { hasArea } from "./outline.ts";
import {
  freeName,
  isSame,
  type Kind,
  leastPoints,
  relabelling,
  renaming,
  reshaping,
  type Shape,
  type ShapeId,
  shapesOf,
} from "./shapes.ts";

/** A shape that is being drawn. */
export interface Draft {
  kind: Kind;
  points: Point[];
}

interface Choice {
  chosenId: ShapeId | null;
  /** Counts the choices. A rename is not one, so the shape's form keeps its focus and its errors. */
  choice: number;
  corner: number | null;
}

export const isComplete = ({ kind, points }: Draft) => (kind === "line" ? points.length === 2 : hasArea(points));

/** Which shape is chosen or being drawn, and what can be done to it. */
export function useSketch(editor: Editor) {
  const [{ chosenId, choice, corner }, setChoice] = useState<Choice>({ chosenId: null, choice: 0, corner: null });
  const [draft, setDraft] = useState<Draft | null>(null);
  const shapes = shapesOf(editor.camera);
  const chosen = draft ? undefined : shapes.find((shape) => isSame(shape, chosenId));
  const choose = (id: ShapeId | null) => setChoice((old) => ({ chosenId: id, choice: old.choice + 1, corner: null }));
  const touchCorner = (index: number | null) => setChoice((old) => ({ ...old, corner: index }));
  const follow = (from: ShapeId, to: ShapeId) =>
    setChoice((old) => (isSame(from, old.chosenId) ? { ...old, chosenId: to } : old));
  const activeCorner = chosen && corner !== null && corner < chosen.points.length ? corner : null;
  const canRemoveCorner = !!chosen && activeCorner !== null && chosen.points.length > leastPoints(chosen.kind);

  return {
    shapes,
    chosen,
    choice,
    /** The chosen shape's corner that was last touched. */
    corner: activeCorner,
    canRemoveCorner,
    draft,
    choose,
    touchCorner,
    setDraft,

    finish(drawn: Draft) {
      if (!isComplete(drawn)) return;
      const id = { kind: drawn.kind, name: freeName(editor.camera, drawn.kind) };
      setDraft(null);
      choose(id);
      void editor.change(reshaping(editor.camera, id, drawn.points)).then((refusal) => {
        if (refusal) setDraft((newer) => newer ?? drawn);
      });
    },

    /** A run of nudges is undone as one. */
    reshape(id: ShapeId, points: Point[], nudge = false) {
      void editor.change(reshaping(editor.camera, id, points), nudge ? `${id.kind} ${id.name}` : undefined);
    },

    removeCorner() {
      if (!canRemoveCorner) return;
      touchCorner(null);
      void editor.change(reshaping(editor.camera, chosen, chosen.points.toSpliced(activeCorner, 1)));
    },

    remove(id: ShapeId) {
      choose(null);
      void editor.change(reshaping(editor.camera, id, null));
    },

    relabel(mask: Shape, label: string) {
      const to = { kind: mask.kind, name: freeName(editor.camera, mask.kind, label) };
      follow(mask, to);
      void editor.change(relabelling(editor.camera, mask, to));
    },

    async rename(id: ShapeId, name: string): Promise<Error | null> {
      const patch = renaming(editor.camera, id, name);
      if (patch instanceof Error) return patch;
      const renamed = { kind: id.kind, name };
      follow(id, renamed);
      const refusal = await editor.change(patch);
      if (refusal) follow(renamed, id);
      return refusal;
    },
  };
}

export type Sketch = ReturnType<typeof useSketch>;

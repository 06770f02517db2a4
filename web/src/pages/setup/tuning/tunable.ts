import type { Tuning } from "../../../api/setup.ts";
import type { Editor } from "../editor.ts";
import { type Path, patchAt, valueAt } from "../merge-patch.ts";

export interface Tunable<T> {
  value: T;
  inherited: T;
  /** The camera has a value of its own. */
  own: boolean;
  /** Null goes back to the inherited value. */
  set: (value: T | null) => Promise<Error | null>;
}

const setterAt = (editor: Editor, path: Path) => (value: unknown) => editor.change(patchAt(path, value), path.join("."));

/** For a number that only a camera can set, and that the server's `Tuning` therefore leaves out. */
export function ownTunable(editor: Editor, path: Path, inherited: number): Tunable<number> {
  const own = valueAt(editor.camera, path) as number | undefined;
  return { value: own ?? inherited, inherited, own: own !== undefined, set: setterAt(editor, path) };
}

export function tunableAt<T>(editor: Editor, tuning: Tuning, path: Path): Tunable<T> {
  const own = valueAt(editor.camera, path);
  const inherited = valueAt(tuning.inherited, path) as T;
  // The camera's keys are newer than `tuning`, but give a duration as text.
  const readable = typeof (own ?? inherited) === typeof inherited;
  return {
    value: (readable ? (own ?? inherited) : valueAt(tuning.effective, path)) as T,
    inherited,
    own: own !== undefined,
    set: setterAt(editor, path),
  };
}

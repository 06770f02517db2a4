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

export function tunableAt<T>(editor: Editor, tuning: Tuning, path: Path): Tunable<T> {
  const own = valueAt(editor.camera, path);
  const inherited = valueAt(tuning.inherited, path) as T;
  // The camera's keys are newer than `tuning`, but give a duration as text.
  const readable = typeof (own ?? inherited) === typeof inherited;
  return {
    value: (readable ? (own ?? inherited) : valueAt(tuning.effective, path)) as T,
    inherited,
    own: own !== undefined,
    set: (value) => editor.change(patchAt(path, value), path.join(".")),
  };
}

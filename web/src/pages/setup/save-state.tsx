import { useEffect } from "preact/hooks";
import { Banner } from "../../ui/banner.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import type { Editor } from "./editor.ts";

function stateText({ outage, refusal, unsaved, canUndo, canRedo }: Editor): string {
  if (outage ?? refusal) return "Not saved";
  if (unsaved) return "Saving…";
  return canUndo || canRedo ? "Saved" : "";
}

export function SaveState({ editor }: { editor: Editor }) {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const key = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
      // Text has an undo of its own.
      if (document.querySelector("input[type=text]:focus, dialog[open], .canvas.drawing")) return;
      event.preventDefault();
      if (key === "y" || event.shiftKey) editor.redo();
      else editor.undo();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [editor]);

  return (
    <div class="actions">
      <span class="hint save-state" role="status">
        {stateText(editor)}
      </span>
      <IconButton icon="rewind" label="Undo" disabled={!editor.canUndo} onClick={() => editor.undo()} />
      <IconButton icon="again" label="Redo" disabled={!editor.canRedo} onClick={() => editor.redo()} />
    </div>
  );
}

export function SaveProblem({ editor }: { editor: Editor }) {
  if (editor.outage) {
    return (
      <Banner warning title="Your changes are not saved yet">
        <p>Keep this page open, and they are sent once the server answers. {editor.outage.status > 0 && editor.outage.message}</p>
        <button type="button" class="button" onClick={() => editor.discard()}>
          Discard them
        </button>
      </Banner>
    );
  }
  return (
    editor.refusal && (
      <Banner warning title="That change was refused">
        <p>{editor.refusal.message}</p>
      </Banner>
    )
  );
}

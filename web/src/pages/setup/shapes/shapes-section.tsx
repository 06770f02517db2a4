import { useLayoutEffect, useRef } from "preact/hooks";
import type { Server } from "../../../api/use-server.ts";
import { Screen } from "../../../cameras/screen.tsx";
import { isSuspended } from "../../../cameras/states.ts";
import { ResumeButtons } from "../../../cameras/suspension.tsx";
import { noLayers } from "../../../overlay/layers.ts";
import { href } from "../../../route.ts";
import { useRights } from "../../../session/rights.ts";
import { Card } from "../../../ui/card.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Icon } from "../../../ui/icon.tsx";
import type { Editor } from "../editor.ts";
import { DismissedBoxes, DismissedCard } from "./dismissed.tsx";
import { DrawCanvas } from "./draw-canvas.tsx";
import { EditCanvas } from "./edit-canvas.tsx";
import { PrivacyCover, purposes, ShapeDetails } from "./shape-details.tsx";
import { isMask, isSame, kindNames, kinds } from "./shapes.ts";
import { type Draft, isComplete, type Sketch } from "./use-sketch.ts";

/** Trails show where feet go, and so where to draw. */
const layers = { ...noLayers, boxes: true, labels: true, trails: true };

function Help({ text, keys }: { text: string; keys?: string }) {
  return (
    <p id="canvas-help">
      {text} {keys && <span class="hint keys">{keys}</span>}
    </p>
  );
}

function DrawingBar({ sketch, draft }: { sketch: Sketch; draft: Draft }) {
  const { kind, points } = draft;
  const bar = useRef<HTMLDivElement>(null);
  // On a phone, the tool that was picked may be far below the picture.
  useLayoutEffect(() => {
    bar.current?.scrollIntoView({ block: "nearest" });
    bar.current?.previousElementSibling?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div class="bench-bar" ref={bar}>
      {kind === "line" ? (
        <Help text="Drag from one end to the other, or mark each end." keys="Arrows move, and Space marks an end." />
      ) : (
        <Help
          text={
            points.length < 3 ? "Mark each corner, or drag out a rectangle." : "Mark the first corner again to finish."
          }
          keys="Arrows move, Space marks a corner, Enter finishes."
        />
      )}
      <div class="actions">
        {points.length > 0 && (
          <button type="button" class="button" onClick={() => sketch.setDraft({ kind, points: points.slice(0, -1) })}>
            Remove last point
          </button>
        )}
        <button type="button" class="button" onClick={() => sketch.setDraft(null)}>
          Cancel
        </button>
        {kind !== "line" && (
          <button
            type="button"
            class="button primary"
            disabled={!isComplete(draft)}
            onClick={() => sketch.finish(draft)}
          >
            Finish
          </button>
        )}
      </div>
    </div>
  );
}

/** Until there is a shape, each kind is explained. */
function Tools({ sketch }: { sketch: Sketch }) {
  const explained = sketch.shapes.length === 0;
  return (
    <div class={explained ? "tools explained" : "tools"} role="group" aria-label="Draw">
      {kinds.map((kind) => (
        <div key={kind} class="button" data-kind={kind}>
          <span class="swatch" />
          <button
            type="button"
            aria-label={`Draw a ${kindNames[kind].toLowerCase()}`}
            title={purposes[kind]}
            onClick={() => sketch.setDraft({ kind, points: [] })}
          >
            {kindNames[kind]}
          </button>
          <Icon name="add" />
          {explained && <p class="hint">{purposes[kind]}</p>}
        </div>
      ))}
    </div>
  );
}

function ShapeList({ sketch }: { sketch: Sketch }) {
  const { shapes, chosen } = sketch;
  return (
    <ul class="shape-list">
      {shapes.map((shape) => (
        <li key={`${shape.kind} ${shape.name}`} data-kind={shape.kind}>
          <button
            type="button"
            class="shape-row"
            aria-pressed={isSame(shape, chosen)}
            onClick={() => sketch.choose(isSame(shape, chosen) ? null : shape)}
          >
            <span class="swatch" />
            <bdi>{shape.name}</bdi> {!isMask(shape.kind) && <span class="hint">{shape.kind}</span>}
          </button>
          <IconButton icon="remove" label={`Delete ${shape.name}`} onClick={() => sketch.remove(shape)} />
        </li>
      ))}
    </ul>
  );
}

export function ShapesSection({ server, editor, sketch }: { server: Server; editor: Editor; sketch: Sketch }) {
  const { shapes, chosen, draft } = sketch;
  const { owner } = useRights();
  return (
    <>
      <div class="bench">
        <div class="bench-picture">
          <Screen server={server} camera={editor.camera} layers={layers}>
            <DismissedBoxes camera={editor.camera} />
            {draft ? <DrawCanvas sketch={sketch} draft={draft} /> : <EditCanvas sketch={sketch} />}
          </Screen>
        </div>
        {draft ? (
          <DrawingBar sketch={sketch} draft={draft} />
        ) : (
          <div class="bench-bar">
            {chosen ? (
              <Help
                text={chosen.kind === "line" ? "Drag the line or an end." : "Drag the shape or a corner; + adds one."}
                keys="Tab picks a point, arrows move it, Delete removes it."
              />
            ) : (
              <Help
                text={
                  shapes.length > 0
                    ? "Choose a shape to change it. Changes are saved as you make them."
                    : "Nothing is marked yet. Pick what to draw."
                }
              />
            )}
            {sketch.canRemoveCorner && (
              <button type="button" class="button remove-point" onClick={() => sketch.removeCorner()}>
                Remove point
              </button>
            )}
          </div>
        )}
      </div>
      <div class="panel">
        {isSuspended(editor.camera) && (
          <Card title="Zones and lines are suspended" about="The camera is away from home, so they may be out of place.">
            <ResumeButtons camera={editor.camera.id} />
          </Card>
        )}
        {draft ? (
          <Card title={`New ${kindNames[draft.kind].toLowerCase()}`} about={purposes[draft.kind]}>
            {draft.kind === "privacy" && <PrivacyCover />}
          </Card>
        ) : (
          <>
            <Tools sketch={sketch} />
            {chosen && (
              <Card title={kindNames[chosen.kind]}>
                <ShapeDetails key={sketch.choice} editor={editor} sketch={sketch} shape={chosen} />
              </Card>
            )}
            {shapes.length > 0 && (
              <Card title="On this camera">
                <ShapeList sketch={sketch} />
              </Card>
            )}
            <DismissedCard editor={editor} />
            {owner && shapes.some(({ kind }) => !isMask(kind)) && (
              <a class="button" href={href({ page: "alerts", camera: editor.camera.id })}>
                <Icon name="bell" />
                Add an alert for this camera
              </a>
            )}
          </>
        )}
      </div>
    </>
  );
}

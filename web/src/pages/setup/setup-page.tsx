import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { href } from "../../route.ts";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { GeneralSection } from "./general-section.tsx";
import { SaveProblem, SaveState } from "./save-state.tsx";
import { ShapesSection } from "./shapes/shapes-section.tsx";
import { useSketch } from "./shapes/use-sketch.ts";
import { TuningSection } from "./tuning/tuning-section.tsx";
import { useEditor, useLeaveGuard } from "./use-editor.ts";

const sectionNames = { zones: "Zones and masks", tuning: "Tuning", general: "General" };
const sections = Object.keys(sectionNames) as (keyof typeof sectionNames)[];

function CameraSetup({ server, camera, section }: { server: Server; camera: Camera; section: string | null }) {
  const { id } = camera;
  const editor = useEditor(camera);
  const sketch = useSketch(editor);
  // Shapes that were drawn when it had a picture must stay within reach, to be removed.
  const drawn = Object.keys({ ...camera.zones, ...camera.lines }).length > 0;
  const offered = sections.filter((each) => !camera.sound_only || each === "general" || (each === "zones" && drawn));
  const current = offered.find((each) => each === section) ?? offered[0];
  const halfDrawn = (sketch.draft?.points.length ?? 0) > 0;
  useLeaveGuard(id, { stuck: editor.outage !== null || halfDrawn, saving: editor.unsaved });

  return (
    <main class="setup">
      <header>
        <a class="button quiet" href={href({ page: "camera", id })} aria-label="Back to the camera" title="Back">
          <Icon name="back" />
        </a>
        <h1>
          Set up <bdi>{id}</bdi>
        </h1>
        <nav class="switcher" aria-label="Setup">
          {offered.map((each) => (
            <a key={each} href={href({ page: "setup", id, section: each })} aria-current={each === current && "page"}>
              {sectionNames[each]}
            </a>
          ))}
        </nav>
        <SaveState editor={editor} />
      </header>
      {current === "zones" && <ShapesSection server={server} editor={editor} sketch={sketch} />}
      {current === "tuning" && <TuningSection server={server} editor={editor} />}
      {current === "general" && <GeneralSection server={server} editor={editor} />}
      <SaveProblem editor={editor} />
    </main>
  );
}

interface Props {
  server: Server;
  cameras: Camera[];
  id: string;
  /** As in the address. Null, or an unknown one, is the first. */
  section: string | null;
}

export function SetupPage({ server, cameras, id, section }: Props) {
  const camera = cameras.find((each) => each.id === id);
  if (camera) return <CameraSetup key={id} server={server} camera={camera} section={section} />;
  return (
    <main>
      <Notice icon="camera" title={`No camera is called “${id}”`}>
        <p>It may have been removed.</p>
        <a class="button" href={href({ page: "cameras" })}>
          Go to the cameras
        </a>
      </Notice>
    </main>
  );
}

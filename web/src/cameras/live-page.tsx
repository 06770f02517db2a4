import { useState } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { EventPanel } from "../events/event-panel.tsx";
import { LayerToggles } from "../overlay/layer-toggles.tsx";
import { type Layers, loadLayers, saveLayers } from "../overlay/layers.ts";
import { href } from "../route.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { CameraActions } from "./camera-actions.tsx";
import { Grid } from "./grid.tsx";
import { SourceDialog } from "./source-dialog.tsx";

interface Props {
  server: Server;
  cameras: Camera[];
  /** The camera to show alone. */
  openId: string | null;
}

/** The grid and the single-camera view are one page, so that opening a tile does not interrupt its video. */
export function LivePage({ server, cameras, openId }: Props) {
  const [layers, setLayers] = useState(loadLayers);
  const [adding, setAdding] = useState(false);
  const opened = cameras.find(({ id }) => id === openId);
  const shown = openId === null ? cameras : opened ? [opened] : [];
  const transcribed = shown.some(({ transcriber }) => transcriber);

  function changeLayers(changed: Layers) {
    setLayers(changed);
    saveLayers(changed);
  }

  const addButton = (
    <button type="button" class="button primary" onClick={() => setAdding(true)}>
      <Icon name="add" />
      Add camera
    </button>
  );

  return (
    <main class="live">
      <section class="wall" aria-label="Cameras">
        <div class="toolbar">
          {openId === null ? (
            <h1>Cameras</h1>
          ) : (
            <a class="button quiet back" href={href({ page: "cameras" })}>
              <Icon name="back" />
              All cameras
            </a>
          )}
          {shown.length > 0 && <LayerToggles layers={layers} transcribed={transcribed} onChange={changeLayers} />}
          {opened && <CameraActions key={opened.id} camera={opened} />}
          {openId === null && cameras.length > 0 && addButton}
        </div>
        {shown.length > 0 ? (
          <Grid server={server} cameras={shown} layers={layers} opened={openId !== null} />
        ) : openId === null ? (
          <Notice icon="camera" title="No cameras yet">
            <p>Add one with the address of its stream. Live video, tracks and events then appear here.</p>
            {addButton}
          </Notice>
        ) : (
          <Notice icon="camera" title={`No camera is called “${openId}”`}>
            <p>It may have been removed. Choose “All cameras” to see those that there are.</p>
          </Notice>
        )}
      </section>
      <EventPanel server={server} cameras={cameras} openId={openId} />
      {adding && <SourceDialog onClose={() => setAdding(false)} />}
    </main>
  );
}

import { useState } from "preact/hooks";
import { wallLinks } from "../../api/links.ts";
import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { CameraActions } from "../../cameras/camera-actions.tsx";
import { LinksDialog } from "../../cameras/links-dialog.tsx";
import { SourceDialog } from "../../cameras/source/source-dialog.tsx";
import { isSuspended } from "../../cameras/states.ts";
import { EventPanel } from "../../events/event-panel.tsx";
import { LayerToggles } from "../../overlay/layer-toggles.tsx";
import { type Layers, loadLayers, saveLayers } from "../../overlay/layers.ts";
import { href } from "../../route.ts";
import { useRights } from "../../session/rights.ts";
import { Banner } from "../../ui/banner.tsx";
import { Choice, optionsOf } from "../../ui/choice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { useArrangement } from "./arrangement.ts";
import { Grid } from "./grid.tsx";
import { Steering } from "./steering/steering.tsx";

interface Props {
  server: Server;
  cameras: Camera[];
  /** The camera to show alone. */
  openId: string | null;
}

function SetupLink({ id, text }: { id: string; text: string }) {
  return (
    <a class="button primary" href={href({ page: "setup", id, section: null })}>
      <Icon name="tune" />
      {text}
    </a>
  );
}

/** The grid and the single-camera view are one page, so that opening a tile does not interrupt its video. */
export function LivePage({ server, cameras, openId }: Props) {
  const [layers, setLayers] = useState(loadLayers);
  const [adding, setAdding] = useState(false);
  const [addedId, setAddedId] = useState<string | null>(null);
  const [linking, setLinking] = useState(false);
  const { groups, group, shown: arranged, choose, move } = useArrangement(cameras);
  const { admin, owner } = useRights();
  const added = cameras.find(({ id }) => id === addedId);
  const opened = cameras.find(({ id }) => id === openId);
  const shown = openId === null ? arranged : opened ? [opened] : [];
  const transcribed = shown.some(({ transcriber }) => transcriber);
  const pictured = shown.some(({ sound_only }) => !sound_only);

  function changeLayers(changed: Layers) {
    setLayers(changed);
    saveLayers(changed);
  }

  const addButton = owner && (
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
          {openId === null && groups.length > 0 && (
            <Choice label="group" any="All cameras" value={group} options={optionsOf(groups)} onChange={choose} />
          )}
          {shown.length > 0 && <LayerToggles layers={layers} transcribed={transcribed} pictured={pictured} onChange={changeLayers} />}
          {opened && admin && (
            <CameraActions key={opened.id} camera={opened}>
              <SetupLink id={opened.id} text="Set up" />
            </CameraActions>
          )}
          {openId === null && pictured && owner && <IconButton icon="link" label="Wall display" onClick={() => setLinking(true)} />}
          {openId === null && cameras.length > 0 && addButton}
        </div>
        {added && openId === null && (
          <Banner title={`“${added.id}” is added`}>
            <p>{added.sound_only ? "Next, choose the words to listen for." : "Next, mark the places that matter on its picture."}</p>
            <SetupLink id={added.id} text={added.sound_only ? "Set watchwords" : "Draw zones and lines"} />
            <IconButton icon="close" label="Dismiss" onClick={() => setAddedId(null)} />
          </Banner>
        )}
        {shown.length > 0 ? (
          <Grid server={server} cameras={shown} layers={layers} opened={openId !== null} onMove={move} />
        ) : openId === null ? (
          <Notice icon="camera" title="No cameras yet">
            <p>
              {owner
                ? "Add one by its stream's address or by ONVIF. Live video, tracks and events then appear here."
                : "Ask an admin to add one, or to let your account see one."}
            </p>
            {addButton}
          </Notice>
        ) : (
          <Notice icon="camera" title={`No camera is called “${openId}”`}>
            <p>It may have been removed. Choose “All cameras” to see those that there are.</p>
          </Notice>
        )}
        {opened?.onvif_url && admin && (
          <Steering
            key={`${opened.id} ${opened.onvif_url}`}
            camera={opened.id}
            masked={!!opened.privacy_masks?.length}
            suspended={isSuspended(opened)}
          />
        )}
      </section>
      <EventPanel server={server} cameras={cameras} openId={openId} />
      {linking && (
        <LinksDialog
          title="Wall display"
          links={wallLinks(group === "" ? null : shown.flatMap(({ id, sound_only }) => (sound_only ? [] : id)))}
          placeholder="Shop counter"
          onClose={() => setLinking(false)}
        >
          <p>
            Whoever has the link sees {group === "" ? "all cameras" : `the cameras of “${group}”`} live, with no login
            and no controls, until you revoke it.
          </p>
        </LinksDialog>
      )}
      {adding && <SourceDialog onAdded={setAddedId} onClose={() => setAdding(false)} />}
    </main>
  );
}

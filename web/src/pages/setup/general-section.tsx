import { useState } from "preact/hooks";
import { streamLinks } from "../../api/links.ts";
import { sentence } from "../../api/refusal.ts";
import type { Server } from "../../api/use-server.ts";
import { CameraActions } from "../../cameras/camera-actions.tsx";
import { LinksDialog } from "../../cameras/links-dialog.tsx";
import { RecordField } from "../../cameras/record-field.tsx";
import { Screen } from "../../cameras/screen.tsx";
import { noLayers } from "../../overlay/layers.ts";
import { useRights } from "../../session/rights.ts";
import { Card } from "../../ui/card.tsx";
import { Check } from "../../ui/picks.tsx";
import { SelectField } from "../../ui/select-field.tsx";
import type { Editor } from "./editor.ts";
import { rotating } from "./rotation.ts";
import { TextSetting } from "./text-setting.tsx";

const layers = { ...noLayers, captions: true };

export function GeneralSection({ server, editor }: { server: Server; editor: Editor }) {
  const { camera } = editor;
  const { owner } = useRights();
  const addresses = { Viewed: camera.url, Analysed: camera.analysis_url, Steered: camera.onvif_url };

  const [linking, setLinking] = useState(false);

  const changeList = (key: "watchwords" | "groups") => (text: string) => {
    const items = text.split(",").flatMap((item) => item.trim() || []);
    return editor.change({ [key]: items.length > 0 ? items : null });
  };

  return (
    <>
      <div class="bench">
        <div class="bench-picture">
          <Screen server={server} camera={camera} layers={layers} />
        </div>
      </div>
      <div class="panel">
        <Card title="Source" about={owner ? undefined : "An admin of all cameras can change its source or remove it."}>
          <dl class="addresses">
            {Object.entries(addresses)
              .filter(([, address]) => address)
              .map(([use, address]) => (
                <div key={use}>
                  <dt>{use}</dt>
                  <dd>{address}</dd>
                </div>
              ))}
          </dl>
          {camera.onvif_url && (
            <SelectField<NonNullable<typeof camera.onvif_events>>
              label="The camera's own events"
              value={camera.onvif_events ?? "none"}
              options={[
                ["none", "Are not followed"],
                ["doorbell", "Its doorbell raises a visit"],
                ["all", "Its doorbell and its motion do"],
              ]}
              onChange={(onvif_events) => void editor.change({ onvif_events })}
            />
          )}
          <CameraActions camera={editor.saved} />
        </Card>
        {!camera.sound_only && (
          <Card title="Picture">
            <SelectField<string>
              label="Rotate"
              value={String(camera.rotate ?? 0)}
              options={[
                ["0", "Not at all"],
                ["90", "90° clockwise"],
                ["180", "180°"],
                ["270", "90° anticlockwise"],
              ]}
              hint="The camera reconnects. Zones, lines and masks turn with the picture, and earlier footage stays as it is."
              onChange={(degrees) => void editor.change(rotating(camera, Number(degrees)))}
            />
          </Card>
        )}
        {(!camera.sound_only || camera.record === "continuous") && (
          <Card title="Footage" about={camera.sound_only ? "Sound without a picture is never recorded." : undefined}>
            <RecordField value={camera.record ?? "events"} onChange={(record) => void editor.change({ record })} />
          </Card>
        )}
        <Card title="Speech" about="Turning what people say into text may need their consent.">
          <Check
            label="Transcribe this camera's sound"
            value={camera.transcribe ?? false}
            onChange={(transcribe) => void editor.change({ transcribe })}
          />
          {camera.transcriber?.error && <p class="error">{sentence(camera.transcriber.error)}</p>}
          {camera.transcribe && (
            <Check
              label="Tell the speakers apart"
              value={camera.speakers ?? false}
              onChange={(speakers) => void editor.change({ speakers })}
            />
          )}
          {camera.transcribe && (
            <TextSetting
              label="Watchwords"
              value={camera.watchwords?.join(", ") ?? ""}
              placeholder="help, open the gate"
              hint="Each phrase raises an event when it is heard. Put commas between them."
              onCommit={changeList("watchwords")}
            />
          )}
        </Card>
        <Card title="Viewing">
          <TextSetting
            label="Groups"
            value={camera.groups?.join(", ") ?? ""}
            placeholder="Outside, Ground floor"
            hint="The Cameras page can show one group alone. Put commas between them."
            onCommit={changeList("groups")}
          />
          {!camera.sound_only && (
            <div class="actions">
              <button type="button" class="button" onClick={() => setLinking(true)}>
                Stream links
              </button>
            </div>
          )}
        </Card>
        {linking && (
          <LinksDialog title="Stream links" links={streamLinks(camera.id)} placeholder="Home Assistant" onClose={() => setLinking(false)}>
            <p>VLC, FFmpeg and Home Assistant play this camera from such a link, with no login, until you revoke it.</p>
          </LinksDialog>
        )}
      </div>
    </>
  );
}

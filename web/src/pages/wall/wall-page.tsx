import { useEffect, useRef } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import { type Server, useServer } from "../../api/use-server.ts";
import { commonAspect } from "../../cameras/aspect.ts";
import { Screen } from "../../cameras/screen.tsx";
import { noLayers } from "../../overlay/layers.ts";
import { useSize } from "../../ui/hooks.ts";
import { Notice } from "../../ui/notice.tsx";
import { layOutWall } from "./layout.ts";
import { useActive } from "./use-active.ts";

const layers = { ...noLayers, boxes: true };

function WallGrid({ server, cameras }: { server: Server; cameras: Camera[] }) {
  const space = useRef<HTMLDivElement>(null);
  const active = useActive(server.feed).filter((id) => cameras.some((camera) => camera.id === id));
  const { columns, rows, enlarged } = layOutWall(cameras.length, active.length, commonAspect(cameras), useSize(space));
  return (
    <div class="wall-grid" ref={space} style={{ "--columns": columns, "--rows": rows }}>
      {cameras.map((camera) => {
        const place = active.indexOf(camera.id);
        const large = place >= 0 && place < enlarged;
        return (
          <article
            key={camera.id}
            data-camera={camera.id}
            data-active={place >= 0 || undefined}
            data-large={large || undefined}
            style={{ order: place >= 0 ? place - active.length : 0 }}
          >
            <Screen server={server} camera={camera} layers={layers} small={!large && cameras.length > 1} />
            <h2>{camera.id}</h2>
          </article>
        );
      })}
    </div>
  );
}

/** Live video with no controls, for a screen that nobody attends. */
export function WallPage() {
  const server = useServer();
  const cameras = server.cameras?.filter(({ enabled, sound_only }) => enabled && !sound_only);
  const failure = server.stats?.health.problems.find(({ severity, camera }) => severity === "failure" && !camera);

  useEffect(() => {
    // Only a secure page has a wake lock, and it ends when the page is hidden.
    const stayAwake = () => void (navigator as Partial<Navigator>).wakeLock?.request().catch(() => undefined);
    stayAwake();
    document.addEventListener("visibilitychange", stayAwake);
    return () => document.removeEventListener("visibilitychange", stayAwake);
  }, []);

  return (
    <main class="wall-display" aria-label="Wall display">
      {server.problem?.status === 401 ? (
        <Notice icon="lock" title="This link has been revoked">
          <p>An admin can make a new one with Wall display, on the Cameras page.</p>
        </Notice>
      ) : cameras?.length ? (
        <WallGrid server={server} cameras={cameras} />
      ) : (
        <Notice icon={cameras ? "camera" : undefined} title={cameras ? "No camera is on" : "Waiting for the server"} />
      )}
      {failure && <p class="wall-failure" role="alert">{failure.message}</p>}
    </main>
  );
}

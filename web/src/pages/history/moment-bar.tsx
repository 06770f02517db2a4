import type { Server } from "../../api/use-server.ts";
import { cameraOptions } from "../../events/camera-options.ts";
import { changesHref, href } from "../../route.ts";
import { CopyLink } from "../../ui/copy-link.tsx";
import { Icon } from "../../ui/icon.tsx";
import { mostCompanions } from "./in-step.ts";
import type { Playback, PlaybackState } from "./playback.ts";

/** What can be done with the moment on show. */
export function MomentBar({ server, playback, state }: { server: Server; playback: Playback; state: PlaybackState }) {
  const { camera, companions, time } = state;
  const others = cameraOptions(server, []).filter(([id]) => id !== camera && !companions.includes(id));
  return (
    <div class="moment-bar">
      {others.length > 0 && companions.length < mostCompanions && (
        <select
          aria-label="Play another in step"
          value=""
          onChange={({ currentTarget }) => playback.setCompanions([...companions, currentTarget.value])}
        >
          <option value="">Play another in step…</option>
          {others.map(([id, text]) => (
            <option key={id} value={id}>
              {text}
            </option>
          ))}
        </select>
      )}
      <CopyLink to={href({ page: "history", camera, at: time, companions })} />
      <a class="button" href={changesHref(camera, time)}>
        <Icon name="spot" />
        Who took this?
      </a>
    </div>
  );
}

import { useState } from "preact/hooks";
import { capitalise } from "../../events/wording.ts";
import { href } from "../../route.ts";
import { second } from "../../time/period.ts";
import { minuteText, shortDateText } from "../../time/wording.ts";
import { Icon } from "../../ui/icon.tsx";
import { clock } from "../../ui/wording.ts";
import { searchHref } from "./filters.ts";
import type { FoundTrack } from "./requests.ts";

export function TrackCard({ track, original }: { track: FoundTrack; original?: boolean }) {
  const [broken, setBroken] = useState(false);
  const start = Date.parse(track.start);
  const name = track.label === "unknown" ? "Something" : capitalise(track.label);
  const when = `${shortDateText(start)}, ${minuteText(start)}`;
  const which = `${name}, ${track.camera}, ${when}`;
  const moment = href({ page: "history", camera: track.camera, at: start - 3 * second });
  const visit = track.visit === null ? moment : href({ page: "review", query: `visit=${track.visit}` });
  return (
    <li class="found" data-original={original}>
      <a class="found-picture" href={visit}>
        <span class="unseen">Open {which}</span>
        {track.picture === null || broken ? (
          <Icon name="camera" />
        ) : (
          <img src={track.picture} alt="" loading="lazy" onError={() => setBroken(true)} />
        )}
        {original && <span class="found-badge">Looking for</span>}
        {track.similarity !== undefined && <span class="found-badge">Likeness {Math.round(track.similarity * 100)}</span>}
        <span class="found-badge stay">{clock(Math.round((Date.parse(track.end) - start) / second))}</span>
      </a>
      <h2>
        <bdi>{name}</bdi>
        {track.colours.map((colour) => (
          <span key={colour} class="colour-dot" role="img" aria-label={colour} title={colour} data-colour={colour} />
        ))}
      </h2>
      <p class="hint">
        <bdi>{track.camera}</bdi>
        <time dateTime={track.start}>{when}</time>
      </p>
      <div class="found-links">
        {!original && (
          <a class="button quiet" href={searchHref({ similar_to: `${track.id}` })} aria-label={`Find similar to ${which}`}>
            <Icon name="search" />
            Find similar
          </a>
        )}
        <a class="button quiet" href={moment} title="Show in History" aria-label={`Show in History: ${which}`}>
          <Icon name="history" />
        </a>
      </div>
    </li>
  );
}

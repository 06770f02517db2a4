import { useState } from "preact/hooks";
import type { Star } from "../../api/types.ts";
import { href } from "../../route.ts";
import { useRights } from "../../session/rights.ts";
import { lengthOf, parsePeriod, second } from "../../time/period.ts";
import { momentText } from "../../time/wording.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { timeSpan } from "../../ui/wording.ts";
import { MomentLink, RecordedThumbnail } from "./moment-link.tsx";
import { UnstarDialog } from "./star-dialogs.tsx";

interface Props {
  stars: Star[] | null;
  error: Error | null;
  selected?: Star;
  onSelect: (star: Star) => void;
  onChanged: () => void;
}

/** All cameras' stars, newest first. */
export function StarList({ stars, error, selected, onSelect, onChanged }: Props) {
  const { admin } = useRights();
  const [removing, setRemoving] = useState<Star | null>(null);

  function row(star: Star) {
    const { id, camera, note } = star;
    const range = parsePeriod(star.from, star.to);
    const length = timeSpan(Math.round(lengthOf(range) / second));
    return (
      <li key={id}>
        <MomentLink
          href={href({ page: "history", camera, at: range.start })}
          current={id === selected?.id}
          onFollow={() => onSelect(star)}
        >
          <RecordedThumbnail camera={camera} time={(range.start + range.end) / 2} icon="star" />
          <span class="what">{note ? `${note} · ${length}` : length}</span>
          <span class="where">
            <bdi>{camera}</bdi>
            <time dateTime={star.from}>{momentText(range.start)}</time>
          </span>
        </MomentLink>
        {admin && <IconButton icon="close" label="Unstar" onClick={() => setRemoving(star)} />}
      </li>
    );
  }

  return (
    <div class="events-body stars">
      <ol>{stars?.toSorted((a, b) => Date.parse(b.from) - Date.parse(a.from)).map(row)}</ol>
      {!stars && !error && <Notice title="Loading stars" />}
      {stars?.length === 0 && (
        <Notice icon="star" title="No stars yet">
          <p>
            {admin ? "Choose Select range, then Star." : "An admin can star a range."} Starred footage is never pruned.
          </p>
        </Notice>
      )}
      <ErrorText error={error} />
      {removing && <UnstarDialog star={removing} onChanged={onChanged} onClose={() => setRemoving(null)} />}
    </div>
  );
}

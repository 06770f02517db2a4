import type { Schemas } from "../../api/types.ts";
import { href } from "../../route.ts";
import { type Period, second } from "../../time/period.ts";
import { momentText } from "../../time/wording.ts";
import { Card } from "../../ui/card.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Notice } from "../../ui/notice.tsx";
import { stayText } from "./question.ts";
import { Outline } from "./spot-picker.tsx";

type Change = Schemas["Change"];

const doubts: Record<Change["doubt"], string> = {
  none: "",
  brief: "The footage begins or ends near here, so this may be someone who only paused.",
  light: "The light changed too, so this may be no more than that.",
  view: "The whole picture changed, so the camera may have moved.",
};

const when = (time: string) => momentText(Date.parse(time));

function ChangeCard({ camera, change }: { camera: string; change: Change }) {
  const { time, before, after, box, in_gap: inGap, doubt, visits } = change;
  const play = Date.parse(inGap ? after.time : before.time) - (inGap ? 0 : 5 * second);
  const notes = [inGap ? "It happened while nothing was recorded." : "", doubts[doubt]].join(" ").trim();
  return (
    <Card title={inGap ? `Between ${when(before.time)} and ${when(after.time)}` : when(time)} about={notes}>
      <div class="before-after">
        {Object.entries({ Before: before, After: after }).map(([name, sight]) => (
          <figure key={name}>
            <a class="spot-picture" href={sight.picture} target="_blank" rel="noreferrer">
              <img src={`${sight.picture}&width=640`} alt={`${name} the change`} loading="lazy" />
              <Outline spot={box} />
            </a>
            <figcaption class="hint">
              {name}: {when(sight.time)}
            </figcaption>
          </figure>
        ))}
      </div>
      <div class="change-links">
        <a class="button primary" href={href({ page: "history", camera, at: play })}>
          <Icon name="play" />
          Play
        </a>
        {visits.map((id, index) => (
          <a key={id} class="button" href={href({ page: "review", query: `visit=${id}` })}>
            <Icon name="person" />
            {visits.length === 1 ? "See the visit" : `Visit ${index + 1}`}
          </a>
        ))}
        {visits.length === 0 && <span class="hint">No visit was noticed then.</span>}
      </div>
    </Card>
  );
}

export function Results({ camera, period, answer }: { camera: string; period: Period; answer: Schemas["Changes"] }) {
  const { changes, shortest_stay: stay, searched_until: until } = answer;
  if (stay === null) {
    return (
      <Notice icon="warning" title="The spot could not be seen">
        <p>It was masked, too dark or never still in this period. Try another box or period.</p>
      </Notice>
    );
  }
  return (
    <>
      <div role="status">
        <h2>{changes.length === 1 ? "1 change" : `${changes.length || "No"} changes`}</h2>
        <p class="hint">Something that came and went within {stayText(stay)} of footage may be missed.</p>
        {Date.parse(until) < period.end && (
          <p class="error">The search reached its limit at {when(until)}. Search again from then.</p>
        )}
        {answer.out_of_reach && <p class="error">Some footage was left out, because its node, disk or share is away.</p>}
      </div>
      {changes.map((change) => (
        <ChangeCard key={change.time} camera={camera} change={change} />
      ))}
    </>
  );
}

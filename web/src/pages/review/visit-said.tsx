import { useCallback } from "preact/hooks";
import { api } from "../../api/client.ts";
import type { Visit } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { minute, second } from "../../time/period.ts";

const mostUtterances = 100;

/** What was said in a visit. Only its events tell who said it, so the visit's own text stands in for them. */
export function VisitSaid({ visit: { camera, start, end, text } }: { visit: Visit }) {
  const load = useCallback(
    () => api.events({ camera, type: "speech", from: start, to: end ?? undefined, limit: mostUtterances }),
    [camera, start, end],
  );
  const { value } = useFetched(load, end === null ? 3 * second : minute);
  const labelled = value?.next === null && value.events.some(({ speaker }) => speaker);
  const said = labelled ? value.events.toReversed() : [{ id: 0, text, speaker: undefined }];
  return (
    <div class="visit-said">
      {said.map(({ id, text: words = "", speaker }) => (
        <p key={id}>
          {speaker && <strong>Speaker {speaker}: </strong>}“<bdi>{words.trim()}</bdi>”
        </p>
      ))}
    </div>
  );
}

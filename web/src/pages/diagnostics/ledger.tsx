import type { Ledger } from "../../api/types.ts";
import { Badge, Card } from "../../ui/card.tsx";
import { balances, flowOf, type Recent } from "./samples.ts";
import { stageInfo } from "./stages.ts";
import { figure } from "./wording.ts";

const meanings: [keyof Ledger, string, string][] = [
  ["offered", "Offered", "The sum of all below"],
  ["completed", "Completed", "Done"],
  ["running", "Running", "Being worked on"],
  ["queued", "Queued", "Waiting for a worker"],
  ["refused", "Refused", "Turned away at the door"],
  ["replaced", "Replaced", "A newer one came first"],
  ["evicted", "Evicted", "Pushed out of a full queue"],
  ["expired", "Expired", "Its deadline passed"],
  ["cancelled", "Cancelled", "No longer wanted"],
  ["failed", "Failed", "Ended in an error"],
];

export function LedgerCard({ recent, stage, camera }: { recent: Recent; stage: string; camera: string | null }) {
  const flow = flowOf(recent, stage, camera);
  if (!flow) return null;
  const { total, gained } = flow;
  const { title, about } = stageInfo(stage);
  const badge = balances(total) ? (
    <Badge tone="good">All accounted for</Badge>
  ) : (
    <Badge tone="bad">Out of balance</Badge>
  );
  const rate = (key: keyof Ledger) =>
    key === "queued" || key === "running" || gained[key] === 0 ? "" : figure(gained[key] / recent.seconds);
  return (
    <Card title={`Ledger: ${title}`} about={about} action={badge}>
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Items</th>
            <th scope="col">A second</th>
            <th scope="col">In all</th>
          </tr>
        </thead>
        <tbody>
          {meanings.map(([key, name, meaning]) => (
            <tr key={key} class={total[key] === 0 ? "nil" : undefined}>
              <th scope="row">
                {name} <span class="hint">{meaning}</span>
              </th>
              <td>{rate(key)}</td>
              <td data-count={key}>{total[key].toLocaleString()}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {total.stale > 0 && (
        <p class="hint">
          {total.stale.toLocaleString()} completed too late to be used, since the source or its settings had changed.
        </p>
      )}
    </Card>
  );
}

import type { Delivery } from "../../api/alerts.ts";
import { momentText, timeText } from "../../time/wording.ts";
import { Badge, Card, Entry } from "../../ui/card.tsx";

const badges = {
  pending: <Badge tone="warn">Waiting</Badge>,
  delivered: <Badge tone="good">Delivered</Badge>,
  failed: <Badge tone="bad">Given up</Badge>,
};

function entry({ id, webhook, rule, created, state, attempts, next_attempt, error }: Delivery) {
  return (
    <Entry key={id} name={`${rule ?? "Alert"} → ${/^device [0-9a-f]{16}$/.test(webhook) ? "a device" : webhook}`} badge={badges[state]}>
      <p class="hint">
        {momentText(Date.parse(created))}
        {attempts > 1 && ` · ${attempts} tries`}
        {state === "pending" && next_attempt && ` · next at ${timeText(Date.parse(next_attempt))}`}
      </p>
      {state !== "delivered" && error && <p class="error">{error}</p>}
    </Entry>
  );
}

export function Deliveries({ deliveries }: { deliveries: Delivery[] }) {
  return (
    <Card
      title="Recent deliveries"
      about={deliveries.length === 0 ? "None yet. They show here once a rule fires." : ""}
    >
      {deliveries.length > 0 && <ul>{deliveries.map(entry)}</ul>}
    </Card>
  );
}

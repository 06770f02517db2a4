import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { alerts } from "../api/alerts.ts";
import type { Camera } from "../api/types.ts";
import { useFetched } from "../api/use-fetched.ts";
import { Banner } from "../ui/banner.tsx";
import { Loading } from "../ui/card.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { Broker } from "./broker.tsx";
import { Deliveries } from "./deliveries.tsx";
import { Links } from "./links.tsx";
import { Rules } from "./rules.tsx";
import { Webhooks } from "./webhooks.tsx";

const refreshMs = 2000;

const load = () => Promise.all([alerts.settings(), alerts.status()]);

export function AlertsPage({ cameras, offered }: { cameras: Camera[]; offered: string | null }) {
  const { value, error, reload } = useFetched(load, refreshMs);
  // Apart, since only these need the database.
  const deliveries = useFetched(alerts.deliveries, refreshMs);
  const [dialog, setDialog] = useState<VNode | null>(null);
  if (!value) return <Loading what="alerts" error={error} />;

  function done() {
    setDialog(null);
    reload();
  }

  const [settings, status] = value;
  const section = { settings, status, open: setDialog, done };
  const hasWebhooks = Object.keys(settings.webhooks ?? {}).length > 0;
  return (
    <main class="sheets">
      <header>
        <h1>Alerts</h1>
      </header>
      {Object.keys(settings.rules ?? {}).length > 0 && !hasWebhooks && !settings.mqtt && (
        <Banner warning title="Alerts have nowhere to go">
          <p>Add a webhook or an MQTT broker below.</p>
        </Banner>
      )}
      <Rules {...section} cameras={cameras} offered={offered} />
      <Webhooks {...section} />
      <Broker {...section} />
      <Links {...section} />
      {hasWebhooks && deliveries.value && <Deliveries deliveries={deliveries.value} />}
      {hasWebhooks && <ErrorText error={deliveries.error} />}
      {dialog}
    </main>
  );
}

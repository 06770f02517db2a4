import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { alerts } from "../../api/alerts.ts";
import type { Camera } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { NotifySwitch } from "../../session/notify-switch.tsx";
import { Banner } from "../../ui/banner.tsx";
import { Card, Loading } from "../../ui/card.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import { Broker } from "./broker.tsx";
import { Deliveries } from "./deliveries.tsx";
import { Links } from "./links.tsx";
import { ModesCard } from "./modes/modes-card.tsx";
import { Rules } from "./rules.tsx";
import { Webhooks } from "./webhooks.tsx";

const refreshMs = 2000;

const load = () => Promise.all([alerts.settings(), alerts.status()]);

interface Props {
  cameras: Camera[];
  /** The camera to start a rule for. */
  offered: string | null;
  /** The server is answering. */
  current: boolean;
}

export function AlertsPage({ cameras, offered, current }: Props) {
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
  const section = { settings, status: current && !error ? status : null, open: setDialog, done, reload };
  const hasReceivers = Object.keys(settings.webhooks).length > 0 || status.devices > 0;
  return (
    <main class="sheets">
      <header>
        <h1>Alerts</h1>
      </header>
      {current && <ErrorText error={error} />}
      {Object.keys(settings.rules).length > 0 && !hasReceivers && !settings.mqtt && (
        <Banner warning title="Alerts have nowhere to go">
          <p>Turn on notifications, or add a receiver or an MQTT broker below.</p>
        </Banner>
      )}
      {Object.keys(settings.rules).length === 0 && Object.keys(settings.webhooks).length > 0 && (
        <Banner warning title="The receivers get nothing yet">
          <p>Add a rule below, such as one for visits and failures.</p>
        </Banner>
      )}
      <Card
        title="Notifications"
        about={status.devices > 0 ? `They are on for ${status.devices} ${status.devices === 1 ? "device" : "devices"}.` : ""}
      >
        <NotifySwitch />
      </Card>
      <ModesCard cameras={cameras} />
      <Rules {...section} cameras={cameras} offered={offered} timeZone={status.time_zone} />
      <Webhooks {...section} />
      <Broker {...section} />
      <Links {...section} />
      {hasReceivers && current && !deliveries.error && deliveries.value && <Deliveries deliveries={deliveries.value} />}
      {hasReceivers && current && <ErrorText error={deliveries.error} />}
      {dialog}
    </main>
  );
}

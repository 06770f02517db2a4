import { useEffect } from "preact/hooks";
import { alerts, type Rule, type RuleStatus } from "../../api/alerts.ts";
import { sentence } from "../../api/refusal.ts";
import type { Camera } from "../../api/types.ts";
import { href } from "../../route.ts";
import { momentText } from "../../time/wording.ts";
import { AddButton, Badge, Card, Entry } from "../../ui/card.tsx";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { useAction } from "../../ui/hooks.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { ErrorText, Notice } from "../../ui/notice.tsx";
import { changeEntry } from "./patch.ts";
import { RuleDialog } from "./rule-dialog.tsx";
import type { SectionProps } from "./section.ts";
import { describeRule, entryOf } from "./wording.ts";

function record({ fired, suppressed, last_fired }: RuleStatus): string {
  if (last_fired === null) return "No alerts since the server started";
  const held = suppressed > 0 ? ` · ${suppressed} held back by the cool-down` : "";
  return `${fired} ${fired === 1 ? "alert" : "alerts"} · last ${momentText(Date.parse(last_fired))}${held}`;
}

function RuleBadge({ paused, status }: { paused: boolean; status?: RuleStatus }) {
  if (paused) return <Badge tone="warn">Paused</Badge>;
  if (status?.problem) return <Badge tone="bad">Cannot match</Badge>;
  return status?.on_schedule === false && <Badge>Outside its hours</Badge>;
}

interface Props extends SectionProps {
  cameras: Camera[];
  timeZone: string;
  /** The camera to start a rule for. */
  offered: string | null;
}

export function Rules({ settings, status, timeZone, cameras, offered, open, done }: Props) {
  const rules = Object.entries(settings.rules);
  const { error, run } = useAction();
  const edit = (name: string | null, rule: Rule) =>
    open(<RuleDialog {...{ name, rule, settings, cameras, timeZone }} onClose={done} />);

  useEffect(() => {
    if (offered === null) return;
    location.replace(href({ page: "alerts", camera: null }));
    edit(null, { types: ["visit"], cameras: [offered] });
    // eslint-disable-next-line hooks/exhaustive-deps -- An offer is taken up once.
  }, [offered]);

  const remove = (name: string) =>
    open(
      <ConfirmDialog
        title={`Remove “${name}”?`}
        action="Remove rule"
        onSubmit={() => alerts.change({ rules: { [name]: null } })}
        onClose={done}
      >
        To keep it for later, pause it instead.
      </ConfirmDialog>,
    );

  function entry([name, rule]: [string, Rule]) {
    const paused = rule.enabled === false;
    const known = entryOf(status?.rules ?? {}, name);
    const toggle = () => run(() => changeEntry("rules", name, { enabled: paused }).finally(done));
    const actions = (
      <>
        <IconButton
          icon={paused ? "play" : "pause"}
          label={`${paused ? "Resume" : "Pause"} ${name}`}
          onClick={toggle}
        />
        <IconButton icon="edit" label={`Change ${name}`} onClick={() => edit(name, rule)} />
        <IconButton icon="remove" label={`Remove ${name}`} onClick={() => remove(name)} />
      </>
    );
    return (
      <Entry key={name} name={name} badge={<RuleBadge paused={paused} status={known} />} actions={actions}>
        <p>{describeRule(rule, timeZone).join(" · ")}</p>
        {known && <p class="hint">{record(known)}</p>}
        {known?.problem && <p class="error">{sentence(known.problem)}</p>}
      </Entry>
    );
  }

  return (
    <Card title="Rules" action={<AddButton primary text="Add rule" onClick={() => edit(null, { types: ["visit"] })} />}>
      <ErrorText error={error} />
      {rules.length > 0 ? (
        <ul>{rules.map(entry)}</ul>
      ) : (
        <Notice icon="bell" title="No rules yet">
          <p>A rule picks the visits or failures that the receivers below are told of. Devices need none.</p>
        </Notice>
      )}
    </Card>
  );
}

import { useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { sentence } from "../api/refusal.ts";
import type { PendingDeletion, Problem, Stats } from "../api/types.ts";
import { TrustButton, withoutApiAdvice } from "../cameras/certificate.tsx";
import { ResumeButtons } from "../cameras/suspension.tsx";
import { useRights } from "../session/rights.ts";
import { momentText } from "../time/wording.ts";
import { ConfirmDialog } from "../ui/form-dialog.tsx";
import { useBrowserValue } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { byteSize, counted } from "../ui/wording.ts";
import { keyOf, tones, worstFirst } from "./health.ts";

function ConfirmDeletion({ deletion: { bytes, reason, due } }: { deletion: PendingDeletion }) {
  // The dialog closes if another deletion takes the place of the one that it told of.
  const [asked, setAsked] = useState<string | null>(null);
  return (
    <>
      <button type="button" class="button" onClick={() => setAsked(due)}>
        Delete now
      </button>
      {asked === due && (
        <ConfirmDialog
          title={bytes > 0 ? `Delete ${byteSize(bytes)} now?` : "Delete now?"}
          action="Delete"
          onSubmit={api.confirmDeletion}
          onClose={() => setAsked(null)}
        >
          {sentence(reason)} This cannot be undone. It happens by itself on {momentText(Date.parse(due))}, unless the
          limit is changed before then.
        </ConfirmDialog>
      )}
    </>
  );
}

/** The button that settles a problem, where there is one. */
function Remedy({ problem, stats }: { problem: Problem; stats: Stats }) {
  const { admin, owner } = useRights();
  const deletion = stats.storage.pending_deletion;
  if (problem.kind === "storage.pending_deletion") return owner && deletion && <ConfirmDeletion deletion={deletion} />;
  if (problem.kind === "camera.away_from_home") return admin && problem.camera && <ResumeButtons camera={problem.camera} />;
  return <TrustButton error={problem.message} />;
}

function ProblemRow({ problem, stats, dated }: { problem: Problem; stats: Stats; dated?: boolean }) {
  const { kind, severity, message, advice, since } = problem;
  return (
    <li class="problem" data-kind={kind} data-tone={tones[severity]}>
      <Icon name="warning" />
      <p>
        <span class="unseen">{severity === "failure" ? "Failure" : "Warning"}: </span>
        <strong>{withoutApiAdvice(message)}</strong> {advice} {dated && <span class="hint">Since {momentText(Date.parse(since))}.</span>}
      </p>
      <Remedy problem={problem} stats={stats} />
    </li>
  );
}

export function ProblemList({ stats }: { stats: Stats }) {
  return (
    <ul class="problems">
      {worstFirst(stats.health.problems).map((problem) => (
        <ProblemRow key={keyOf(problem)} problem={problem} stats={stats} dated />
      ))}
    </ul>
  );
}

const smallScreen = matchMedia("(max-width: 820px), (max-height: 500px)");
const roomForProblems = () => (smallScreen.matches ? 1 : 3);

/** The worst problems, above a page. The others unfold, so that they leave the page its room. */
export function ProblemBanner({ stats }: { stats: Stats }) {
  const room = useBrowserValue(smallScreen, "change", roomForProblems);
  // The camera's tile tells of this one. Here it would push the steering pad from under the finger that caused it.
  const problems = stats.health.problems.filter(({ kind }) => kind !== "camera.away_from_home");
  const rows = worstFirst(problems).map((problem) => (
    <ProblemRow key={keyOf(problem)} problem={problem} stats={stats} />
  ));
  if (rows.length === 0) return null;
  return (
    <section class="problem-banner" aria-label="Problems">
      <div role={stats.health.status === "failure" ? "alert" : undefined}>
        <ul class="problems">{rows.slice(0, room)}</ul>
      </div>
      {rows.length > room && (
        <details>
          <summary>{counted(rows.length - room, "more problem")}</summary>
          <ul class="problems">{rows.slice(room)}</ul>
        </details>
      )}
    </section>
  );
}

import type { Health, Problem } from "../api/types.ts";
import type { Tone } from "../ui/card.tsx";
import { counted } from "../ui/wording.ts";

export const tones: Record<Health["status"], Tone> = { ok: "good", warning: "warn", failure: "bad" };

export const keyOf = ({ kind, camera, subject }: Problem) => JSON.stringify([kind, camera, subject]);

export const worstFirst = (problems: Problem[]) =>
  problems.toSorted((a, b) => Number(b.severity === "failure") - Number(a.severity === "failure"));

/** The server's health in a few words. Null stands for a server that does not answer. */
export function summary(health: Health | null): { tone: Tone | undefined; text: string } {
  if (!health) return { tone: undefined, text: "Health unknown" };
  const count = (severity: Problem["severity"]) => {
    const { length } = health.problems.filter((problem) => problem.severity === severity);
    return length > 0 ? counted(length, severity) : [];
  };
  const text = health.status === "ok" ? "All is well" : [count("failure"), count("warning")].flat().join(", ");
  return { tone: tones[health.status], text };
}

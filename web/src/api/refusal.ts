// The server names a setting by its key. A form names it by its label.

/** For keys that are not those of a text field, which knows its own label. */
const labels = new Map(
  Object.entries({
    url: "URL",
    analysis_url: "Analysis stream",
    onvif_url: "Steering address",
    username: "User",
    types: "Events",
    polygon: "The outline",
    masks: "The motion mask",
    privacy_masks: "The privacy mask",
    dwell: "Report a stay after",
    transcribe: "Transcribing",
    mqtt: "The broker",
  }),
);

const namedThings = new Map(Object.entries({ rules: "rule", webhooks: "webhook", zones: "zone", lines: "line" }));

/** Reasons that begin with one of these go on from their subject. */
const predicate = /^(must|is|may|can|cannot|has|holds|takes|starts|does|goes|needs|still) /;

/** The server's messages are clauses. */
export function sentence(message: string): string {
  const text = message.trim();
  // A first word such as "speech.max_upload" or "jfk.wav:" is a name, and keeps its case.
  const capitalised = /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return /[.!?]$/.test(text) ? capitalised : `${capitalised}.`;
}

/** What a message says of the key that it begins with. Null if it begins with none. */
export function reasonIn(message: string, param: string | null): string | null {
  if (param === null || !message.startsWith(param)) return null;
  return /^:? (.+)/s.exec(message.slice(param.length))?.[1] ?? null;
}

export function labelled(label: string, reason: string): string {
  const plural = /[^s]s$/.test(label);
  return sentence(predicate.test(reason) && !plural ? `${label} ${reason}` : `${label}: ${reason}`);
}

/** `param` is a path, such as "zones.porch.polygon", in which a user's name may hold dots. */
export function labelOf(param: string): string {
  const parts = param.split(".");
  const key = parts.at(-1) ?? "";
  const thing = namedThings.get(parts[0] ?? "");
  if (thing !== undefined && parts.length === 2) return `This ${thing}`;
  if (thing === "rule" && key === "webhooks") return `The rule “${parts.slice(1, -1).join(".")}”`;
  if (thing === "rule" && parts.slice(2).includes("schedule")) return "Schedule";
  return labels.get(key) ?? key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
}

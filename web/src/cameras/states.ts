import type { Camera } from "../api/types.ts";
import type { Tone } from "../ui/card.tsx";

/**
 * A camera's state is unknown while the server does not answer. It is off when the mode has stopped it, and sound when
 * it is online and has no picture.
 */
export type State = Camera["state"] | "unknown" | "off" | "sound";

export interface Mark {
  text: string;
  tone?: Tone;
}

const marks: Record<State, Mark> = {
  online: { text: "Live", tone: "good" },
  sound: { text: "Live", tone: "good" },
  connecting: { text: "Connecting", tone: "warn" },
  offline: { text: "Offline", tone: "bad" },
  stopped: { text: "Stopped" },
  off: { text: "Off in this mode" },
  unknown: { text: "Unknown" },
};

/** Live is said of the picture that this browser shows, and not only of the camera. */
export function pictureMark(state: State, showing: { stalled: boolean } | null): Mark {
  if (state !== "online" || showing?.stalled === false) return marks[state];
  return showing ? { text: "Stalled", tone: "warn" } : { text: "Waiting" };
}

/** It has been steered away, and has zones or lines that wait for it to come home. */
export const isSuspended = ({ away_from_home = false, zones, lines }: Camera) =>
  away_from_home && Object.keys({ ...zones, ...lines }).length > 0;

export function recordingMark(state: State, { active, error }: Camera["recorder"]): Mark | null {
  if (state !== "online") return null;
  if (error !== null) return { text: "Not recording", tone: "warn" };
  return active ? { text: "Recording", tone: "bad" } : null;
}

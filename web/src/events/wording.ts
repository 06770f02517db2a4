import type { Camera, CameraEvent } from "../api/types.ts";
import { crossingVector } from "../overlay/geometry.ts";

/** The types on offer in the filter. */
export const typeNames = {
  "object.start": "Appeared",
  "object.end": "Gone",
  "zone.enter": "Entered a zone",
  "zone.exit": "Left a zone",
  "zone.dwell": "Stayed in a zone",
  "line.cross": "Crossed a line",
  "motion.start": "Motion started",
  "motion.end": "Motion ended",
  "scene.change": "Scene changed",
  "camera.online": "Camera online",
  "camera.offline": "Camera offline",
};

export const capitalise = (text: string) => text.replace(/^./u, (first) => first.toUpperCase());

/** The way that a crossing went on screen: "left to right" would mislead for a line that lies flat. */
function heading({ line: name, direction }: CameraEvent, camera?: Camera): string {
  if (!direction) return "";
  const line = new Map(Object.entries(camera?.lines ?? {})).get(name ?? "");
  if (!line) return `, ${direction.replaceAll("_", " ")}`;
  const [x, y] = crossingVector(line, direction, camera?.video ?? { width: 16, height: 9 });
  if (Math.abs(y) > Math.abs(x)) return y > 0 ? ", going down" : ", going up";
  return x > 0 ? ", going right" : ", going left";
}

export function describe(event: CameraEvent, camera?: Camera): string {
  const who = !event.label || event.label === "unknown" ? "Something" : capitalise(event.label);
  const place = `“${event.zone ?? event.line ?? ""}”`;
  switch (event.type) {
    case "object.start":
      return `${who} appeared`;
    case "object.end":
      return `${who} is gone`;
    case "zone.enter":
      return `${who} entered ${place}`;
    case "zone.exit":
      return `${who} left ${place}`;
    case "zone.dwell":
      return `${who} stayed in ${place}`;
    case "line.cross":
      return `${who} crossed ${place}${heading(event, camera)}`;
    case "speech":
    case "watchword":
      return `Heard “${event.text ?? ""}”`;
    default:
      return new Map(Object.entries(typeNames)).get(event.type) ?? event.type;
  }
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const timeOf = (event: CameraEvent) => clock.format(Date.parse(event.time));
export const dayOf = (event: CameraEvent) => calendar.format(Date.parse(event.time));

import type { Camera, CameraEvent, Direction, EventType, Heading } from "../api/types.ts";
import { crossingVector } from "../overlay/geometry.ts";
import { dateText, timeText } from "../time/wording.ts";

/** The only list of event types in the viewer. */
export const typeNames: Record<EventType, string> = {
  "object.start": "Appeared",
  "object.end": "Gone",
  "zone.enter": "Entered a zone",
  "zone.exit": "Left a zone",
  "zone.dwell": "Stayed in a zone",
  "line.cross": "Crossed a line",
  speech: "Speech",
  watchword: "Watchword",
  trigger: "Doorbell or sensor",
  "motion.start": "Motion started",
  "motion.end": "Motion ended",
  "scene.change": "Scene changed",
  "camera.online": "Camera online",
  "camera.offline": "Camera offline",
};

export const eventTypes = Object.keys(typeNames) as EventType[];

export const capitalise = (text: string) => text.replace(/^./u, (first) => first.toUpperCase());

/** The way that a crossing went on screen, where that was stored: "left to right" misleads for a line that lies flat. */
export const wayText = (direction: Direction, stored?: Heading | null) =>
  stored ? `going ${stored}` : direction.replaceAll("_", " ");

/** The way that a crossing of a line would go as the line is today. It is not for past events. */
export function heading(name: string, direction: Direction, camera: Camera): string {
  const line = new Map(Object.entries(camera.lines ?? {})).get(name);
  if (!line) return wayText(direction);
  const [x, y] = crossingVector(line, direction, camera.video ?? { width: 16, height: 9 });
  if (Math.abs(y) > Math.abs(x)) return wayText(direction, y > 0 ? "down" : "up");
  return wayText(direction, x > 0 ? "right" : "left");
}

export function describe(event: CameraEvent): string {
  const who = !event.label || event.label === "unknown" ? "Something" : capitalise(event.label);
  const place = `“${event.zone ?? event.line ?? ""}”`;
  switch (event.type) {
    case "object.start":
      return `${who} appeared`;
    case "trigger":
      return `${capitalise(event.text ?? "")} was set off`;
    case "object.end":
      return `${who} is gone`;
    case "zone.enter":
      return `${who} entered ${place}`;
    case "zone.exit":
      return `${who} left ${place}`;
    case "zone.dwell":
      return `${who} stayed in ${place}`;
    case "line.cross":
      return `${who} crossed ${place}${event.direction ? `, ${wayText(event.direction, event.heading)}` : ""}`;
    case "speech":
      return `“${event.text?.trim() ?? ""}”`;
    case "watchword":
      return `Watchword “${event.text ?? ""}” heard`;
    default:
      return new Map(Object.entries(typeNames)).get(event.type) ?? event.type;
  }
}

/** A search hit's text, cut round the word that matched. */
export function aroundMatch({ text = "", words = [], match }: CameraEvent): [string, string, string] | null {
  let end = 0;
  for (const { word, start } of words) {
    const at = text.indexOf(word.trim(), end);
    if (at < 0) continue;
    end = at + word.trim().length;
    if (start === match) return [text.slice(0, at).trimStart(), text.slice(at, end), text.slice(end).trimEnd()];
  }
  return null;
}

export const timeOf = (event: CameraEvent) => timeText(Date.parse(event.match ?? event.time));
export const dayOf = (event: CameraEvent) => dateText(Date.parse(event.time));

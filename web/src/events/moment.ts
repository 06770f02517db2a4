import type { CameraEvent } from "../api/types.ts";
import { href } from "../route.ts";
import { second } from "../time/period.ts";

export const isSpoken = ({ type }: CameraEvent) => type === "speech" || type === "watchword";

/** The address that plays an event, from early enough to see it coming or to hear the whole word. */
export function momentHref(event: CameraEvent): string {
  // A camera is called offline up to ten seconds after its last picture.
  const lead = isSpoken(event) ? 1 : event.type === "camera.offline" ? 13 : 3;
  const at = Date.parse(event.match ?? event.time) - lead * second;
  return href({ page: "history", camera: event.camera, at });
}

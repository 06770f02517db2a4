// How several cameras are played by one clock.
import { clamp, contains } from "../../time/period.ts";
import type { Found } from "./footage.ts";

/** Each holds one of the six connections that a browser allows to a server. */
export const mostCompanions = 3;

/** Browsers play no faster. */
const fastest = 16;

/**
 * The rate at which a video that is `ahead` by so many seconds comes back in step, or null if it must seek. A seek stops
 * the picture, so a small lead or lag is played away. The speed is 0 while paused.
 */
export function correction(ahead: number, speed: number): number | null {
  if (speed === 0) return Math.abs(ahead) > 0.05 ? null : 0;
  const scaled = ahead / Math.max(1, speed);
  if (Math.abs(scaled) > 1) return null;
  return Math.abs(scaled) < 0.05 ? speed : Math.min(fastest, speed * clamp(1 - scaled, 0.5, 1.5));
}

export const startOf = (found: Found) => ("clip" in found ? found.clip.start : found.next);

/**
 * What the clock does at a moment that the leading camera has no footage of. It runs for as long as only others have
 * some. If none has, `next` is where any has again.
 */
export function acrossGap(own: Found, others: Found[], time: number): { until: number } | { next: number | null } {
  const ends = others.flatMap((found) => ("clip" in found && contains(found.clip, time) ? found.clip.end : []));
  if (ends.length > 0) return { until: Math.min(Math.max(...ends), startOf(own) ?? Infinity) };
  const starts = [own, ...others].flatMap((found) => startOf(found) ?? []);
  return { next: starts.length > 0 ? Math.min(...starts) : null };
}

/** The companions once `leader` has taken over. One that is promoted changes places with the camera that led. */
export const afterHandover = (companions: string[], former: string, leader: string) =>
  companions.map((id) => (id === leader ? former : id));

import { fromTo, hour, parsePeriod, type Period, rfc3339, second } from "../time/period.ts";
import { byId, dataOf, http } from "./client.ts";
import type { ActivityKind, Count, Reply } from "./types.ts";
import { urlOf } from "./urls.ts";

export interface Coverage {
  /** Unbroken footage that can be played, oldest first. */
  spans: Period[];
  /** Footage on nodes that do not answer, oldest first. It may overlap the rest. */
  outOfReach: (Period & { node: string })[];
}

/** What a camera has for a period. */
export interface Survey extends Coverage {
  camera: string;
  period: Period;
  motion: Period[];
  activity: (Period & Record<ActivityKind, number>)[];
}

export async function fetchSurvey(camera: string, period: Period, buckets: number): Promise<Survey> {
  const params = { path: { id: camera }, query: { ...fromTo(period), buckets } };
  const reply = await dataOf(http.GET("/api/v1/cameras/{id}/timeline", { params }));
  return {
    camera,
    period,
    spans: reply.spans.map(({ start, end }) => parsePeriod(start, end)),
    outOfReach: reply.out_of_reach
      .map(({ start, end, node }) => ({ ...parsePeriod(start, end), node }))
      .sort((a, b) => a.start - b.start),
    motion: reply.motion.map(({ start, end }) => parsePeriod(start, end)),
    activity: reply.activity.map(({ time, ...counts }) => {
      const start = Date.parse(time);
      return { ...counts, start, end: start + reply.bucket_ms };
    }),
  };
}

export const fetchCoverage = (camera: string, period: Period): Promise<Coverage> => fetchSurvey(camera, period, 1);

/** The first recorded moment from a time on, in reach or not. */
export async function fetchFirstFootage(camera: string, from: number): Promise<number | null> {
  const query = { camera, from: rfc3339(from), limit: 1 };
  const [first] = (await dataOf(http.GET("/api/v1/recordings", { params: { query } }))).recordings;
  return first ? Math.max(from, Date.parse(first.start)) : null;
}

const longestSurveyMs = 32 * 24 * hour;

/** The last stretch of footage before a time, in reach or not. */
export async function fetchLastFootage(camera: string, before: number): Promise<Period | null> {
  const first = (await fetchFirstFootage(camera, 0)) ?? before;
  for (let end = before, length = hour; end > first; end -= length, length = Math.min(8 * length, longestSurveyMs)) {
    const { spans, outOfReach } = await fetchCoverage(camera, { start: end - length, end });
    const last = spans.at(-1) ?? outOfReach.at(-1);
    if (last) return last;
  }
  return null;
}

export function clipUrl(camera: string, period: Period, format: "mp4" | "vtt", download = false): string {
  const query = { ...fromTo(period), download: download ? "1" : "" };
  return urlOf(`/api/v1/cameras/{id}/clip.${format}`, { path: { id: camera }, query });
}

/** Throws the server's reason for refusing a clip, which neither a player nor a download would tell. */
export async function checkClip(camera: string, period: Period): Promise<void> {
  const { data } = await http.GET("/api/v1/cameras/{id}/clip.mp4", {
    params: { path: { id: camera }, query: fromTo(period) },
    headers: { Range: "bytes=0-0" },
    parseAs: "stream",
  });
  await data?.cancel();
}

export async function fetchFrame(camera: string, time: number, width: number): Promise<Blob> {
  const params = { path: { id: camera }, query: { time: rfc3339(time), width } };
  return dataOf(http.GET("/api/v1/cameras/{id}/frame.jpg", { params, parseAs: "blob" }));
}

export const fetchStars = async () => (await dataOf(http.GET("/api/v1/stars"))).stars;

export const addStar = (camera: string, period: Period, note: string) =>
  http.POST("/api/v1/stars", { body: { camera, ...fromTo(period), ...(note && { note }) } });

export const removeStar = (id: number) => http.DELETE("/api/v1/stars/{id}", byId(id));

/** An empty camera stands for all. */
export async function fetchCounts(camera: string, period: Period, intervalMs: number): Promise<Count[]> {
  const query = { camera, ...fromTo(period), interval: intervalMs / second };
  // The route can give CSV too, so the library cannot tell the type of the reply.
  const reply = (await dataOf(http.GET("/api/v1/counts", { params: { query } }))) as Reply<"/api/v1/counts">;
  return reply.counts as Count[];
}

import { createQuerySerializer, defaultPathSerializer } from "openapi-fetch";
import type { paths } from "./schema.d.ts";

type Params<Path extends keyof paths> = paths[Path] extends { get: { parameters: infer Given } } ? Given : never;

const serialize = createQuerySerializer();

/** The secret of the wall display's link, if this page is one. It stands for a login in every request. */
export const wallLink = () => /^#\/wall\?link=(\w*)/.exec("location" in globalThis ? location.hash : "")?.[1];

/** Leaves out what is empty. */
export const querySerializer = (query: object) =>
  serialize(Object.fromEntries(Object.entries({ ...query, link: wallLink() }).filter(([, value]) => value !== "")));

/** For what the browser fetches by itself: pictures, video, downloads and WebSockets. */
export function urlOf<Path extends keyof paths>(
  route: Path,
  { path = {}, query = {} }: Params<Path> & { path?: object; query?: object },
): string {
  const search = querySerializer(query);
  return defaultPathSerializer(route, { ...path }) + (search && `?${search}`);
}

export const socketUrl = (url: string) => location.origin.replace(/^http/, "ws") + url;

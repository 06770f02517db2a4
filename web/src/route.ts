export interface HistoryRoute {
  page: "history";
  camera: string | null;
  /** The moment to play. */
  at: number | null;
}

export type Route =
  | { page: "cameras" }
  | { page: "camera"; id: string }
  | HistoryRoute
  | { page: "counts" }
  | { page: "speech" };

export function href(route: Route): string {
  switch (route.page) {
    case "cameras":
      return "#/";
    case "camera":
      return `#/cameras/${encodeURIComponent(route.id)}`;
    case "history": {
      if (route.camera === null) return "#/history";
      const moment = route.at === null ? "" : `?at=${new Date(route.at).toISOString()}`;
      return `#/history/${encodeURIComponent(route.camera)}${moment}`;
    }
    default:
      return `#/${route.page}`;
  }
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // Typed with a bare "%".
  }
}

function parseMoment(text: string): number | null {
  const time = /^2\d{3}-/.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? null : time;
}

export function parseRoute(hash: string): Route {
  if (/^#\/speech\/?$/.test(hash)) return { page: "speech" };
  if (/^#\/counts\/?$/.test(hash)) return { page: "counts" };
  const history = /^#\/history(?:\/([^/?]+))?\/?(?:\?at=(.*))?$/.exec(hash);
  if (history) {
    const [, camera, at = ""] = history;
    return { page: "history", camera: camera === undefined ? null : decoded(camera), at: parseMoment(decoded(at)) };
  }
  const id = /^#\/cameras\/([^/]+)\/?$/.exec(hash)?.[1];
  return id === undefined ? { page: "cameras" } : { page: "camera", id: decoded(id) };
}

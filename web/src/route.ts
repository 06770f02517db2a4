export interface HistoryRoute {
  page: "history";
  camera: string | null;
  /** The moment to play. */
  at: number | null;
}

export interface SetupRoute {
  page: "setup";
  id: string;
  section: string | null;
}

const plainPages = ["counts", "speech", "diagnostics", "accounts"] as const;

export type Route =
  | { page: "cameras" }
  | { page: "camera"; id: string }
  | SetupRoute
  | HistoryRoute
  /** With a camera, it offers a new rule for that one. */
  | { page: "alerts"; camera: string | null }
  | { page: (typeof plainPages)[number] };

export function href(route: Route): string {
  switch (route.page) {
    case "cameras":
      return "#/";
    case "camera":
      return `#/cameras/${encodeURIComponent(route.id)}`;
    case "setup":
      return `#/cameras/${encodeURIComponent(route.id)}/setup${route.section === null ? "" : `/${route.section}`}`;
    case "history": {
      if (route.camera === null) return "#/history";
      const moment = route.at === null ? "" : `?at=${new Date(route.at).toISOString()}`;
      return `#/history/${encodeURIComponent(route.camera)}${moment}`;
    }
    case "alerts":
      return route.camera === null ? "#/alerts" : `#/alerts?camera=${encodeURIComponent(route.camera)}`;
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
  const page = plainPages.find((name) => hash === `#/${name}` || hash === `#/${name}/`);
  if (page) return { page };
  const alerts = /^#\/alerts\/?(?:\?camera=(.+))?$/.exec(hash);
  if (alerts) return { page: "alerts", camera: alerts[1] === undefined ? null : decoded(alerts[1]) };
  const [, setupId, section = null] = /^#\/cameras\/([^/]+)\/setup(?:\/([\w-]+))?\/?$/.exec(hash) ?? [];
  if (setupId !== undefined) return { page: "setup", id: decoded(setupId), section };
  const history = /^#\/history(?:\/([^/?]+))?\/?(?:\?at=(.*))?$/.exec(hash);
  if (history) {
    const [, camera, at = ""] = history;
    return { page: "history", camera: camera === undefined ? null : decoded(camera), at: parseMoment(decoded(at)) };
  }
  const id = /^#\/cameras\/([^/]+)\/?$/.exec(hash)?.[1];
  return id === undefined ? { page: "cameras" } : { page: "camera", id: decoded(id) };
}

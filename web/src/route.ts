export type Route = { page: "cameras" } | { page: "camera"; id: string } | { page: "speech" };

export function href(route: Route): string {
  if (route.page === "speech") return "#/speech";
  return route.page === "camera" ? `#/cameras/${encodeURIComponent(route.id)}` : "#/";
}

export function parseRoute(hash: string): Route {
  if (/^#\/speech\/?$/.test(hash)) return { page: "speech" };
  const id = /^#\/cameras\/([^/]+)\/?$/.exec(hash)?.[1];
  if (id === undefined) return { page: "cameras" };
  try {
    return { page: "camera", id: decodeURIComponent(id) };
  } catch {
    return { page: "camera", id }; // Typed with a bare "%".
  }
}

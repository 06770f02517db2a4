export type Route = { page: "cameras" } | { page: "camera"; id: string };

export function href(route: Route): string {
  return route.page === "camera" ? `#/cameras/${encodeURIComponent(route.id)}` : "#/";
}

export function parseRoute(hash: string): Route {
  const id = /^#\/cameras\/([^/]+)\/?$/.exec(hash)?.[1];
  if (id === undefined) return { page: "cameras" };
  try {
    return { page: "camera", id: decodeURIComponent(id) };
  } catch {
    return { page: "camera", id }; // Typed with a bare "%".
  }
}

// Shows the server's pushes, and opens the viewer on a tap. It caches nothing, so no picture stays on the device.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (globalThis));

/**
 * @typedef {Record<"title" | "body" | "tag" | "time" | "link" | "picture" | "clip", string> & {quiet: boolean}} Push
 */

/** @type {(data: unknown) => Push} */
const asPush = (data) => /** @type {Push} */ (data);

/** @param {Push} push */
async function show(push) {
  const options = {
    body: push.body,
    tag: push.tag,
    silent: push.quiet,
    renotify: !push.quiet && push.tag !== "",
    timestamp: Date.parse(push.time),
    icon: "/assets/icon-192.png",
    badge: "/assets/badge-96.png",
    image: push.picture || undefined,
    data: push,
  };
  await worker.registration.showNotification(push.title, options);
}

/** @param {string} link */
async function openViewer(link) {
  const address = new URL(link || "/", worker.location.origin).href;
  const [open] = await worker.clients.matchAll({ type: "window" });
  const moved = await open
    ?.focus()
    .then((client) => client.navigate(address))
    .catch(() => null);
  if (!moved) await worker.clients.openWindow(address);
}

worker.addEventListener("install", (event) => event.waitUntil(worker.skipWaiting()));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("push", (event) => {
  if (event.data) event.waitUntil(show(asPush(event.data.json())));
});
worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openViewer(asPush(event.notification.data).link));
});

import { push } from "../api/alerts.ts";
import { ApiError } from "../api/client.ts";

/** Why this browser cannot be notified, if it cannot. */
export function obstacle(): string | null {
  if (!isSecureContext) {
    return "Notifications need HTTPS, and this page was opened without it. Give the server a certificate, or put it behind a proxy that has one. The ntfy app works without HTTPS.";
  }
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
    return "This browser takes no notifications here. On an iPhone or iPad, choose Share and Add to Home Screen, and open Watchword from there.";
  }
  return Notification.permission === "denied"
    ? "Notifications are blocked for this site. Allow them in the browser's settings, and reload."
    : null;
}

async function current(): Promise<PushSubscription | null> {
  if (obstacle() !== null) return null;
  return (await (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription()) ?? null;
}

/** Gives the endpoint. A subscription to a key that the server no longer has is replaced. */
async function subscribe(): Promise<string> {
  await navigator.serviceWorker.register("/service-worker.js").catch(() => {
    throw new ApiError("The browser refused to set up notifications. It must trust the server's certificate.", 0);
  });
  const [{ pushManager }, key] = await Promise.all([navigator.serviceWorker.ready, push.key()]);
  const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  const old = await pushManager.getSubscription();
  const oldKey = old?.options.applicationServerKey;
  if (oldKey && String(new Uint8Array(oldKey)) !== String(bytes)) await old.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: bytes }).catch(() => {
    throw new ApiError("The browser could not reach its push service. A private window has none.", 0);
  });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await push.subscribe({ endpoint: subscription.endpoint, p256dh, auth });
  return subscription.endpoint;
}

export async function turnOn(): Promise<string> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new ApiError("The browser was not allowed to show notifications.", 0);
  }
  return subscribe();
}

export async function turnOff(): Promise<null> {
  const subscription = await current();
  // Either is enough: the server forgets a subscription that its push service has ended.
  if (subscription) await Promise.allSettled([subscription.unsubscribe(), push.unsubscribe(subscription.endpoint)]);
  return null;
}

/** Tells the server again of this browser's subscription, which a new password ends. Null if it has none. */
export const renew = async () => ((await current()) ? subscribe() : null);

import { dataOf, http } from "./client.ts";
import type { Schemas } from "./types.ts";

export type Window = Schemas["AlertWindow"];
export type Mqtt = Schemas["Mqtt"];
export type AlertSettings = Schemas["Alerts"];
export type AlertStatus = Schemas["AlertStatus"];
export type Delivery = Schemas["Delivery"];
/** A new rule has no keys yet. */
export type Rule = Partial<Schemas["AlertRule"]>;
export type Weekday = NonNullable<Window["days"]>[number];
export type RuleStatus = AlertStatus["rules"][string];
export type Webhook = Schemas["Webhook"];
export type Preset = NonNullable<Webhook["preset"]>;
export type WebhookStatus = AlertStatus["webhooks"][string];

/** Longer than the server waits for a receiver. */
const testTimeoutMs = 40_000;

export const alerts = {
  settings: () => dataOf(http.GET("/api/v1/alerts")),
  change: (body: Schemas["AlertsPatch"]) => http.PATCH("/api/v1/alerts", { body }),
  status: () => dataOf(http.GET("/api/v1/alerts/status")),
  deliveries: async () =>
    (await dataOf(http.GET("/api/v1/alerts/deliveries", { params: { query: { limit: 15 } } }))).deliveries,
  test(name: string) {
    const signal = AbortSignal.timeout(testTimeoutMs);
    return dataOf(http.POST("/api/v1/alerts/webhooks/{name}/test", { params: { path: { name } }, signal }));
  },
};

export const push = {
  key: async () => (await dataOf(http.GET("/api/v1/push"))).key,
  subscribe: (body: { endpoint: string; p256dh: string; auth: string }) =>
    http.PUT("/api/v1/push/subscription", { body }),
  unsubscribe: (endpoint: string) => http.POST("/api/v1/push/unsubscribe", { body: { endpoint } }),
  test: (endpoint: string) =>
    dataOf(http.POST("/api/v1/push/test", { body: { endpoint }, signal: AbortSignal.timeout(testTimeoutMs) })),
};

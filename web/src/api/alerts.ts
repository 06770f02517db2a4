import { get, request, send } from "./client.ts";

export interface Window {
  days?: string[];
  from: string;
  to: string;
}

export const filters = ["cameras", "types", "labels", "zones", "lines", "phrases"] as const;

/** A list that is absent or empty matches anything. */
export interface Rule extends Partial<Record<(typeof filters)[number], string[]>> {
  /** Absent for all, and empty for none. */
  webhooks?: string[];
  enabled?: boolean;
  schedule?: Window[];
  time_zone?: string;
  /** A duration, or seconds. */
  cooldown?: string | number;
}

export interface Mqtt {
  url: string;
  username?: string;
  prefix?: string;
  discovery?: boolean;
  switches?: boolean;
}

export interface AlertSettings {
  rules?: Record<string, Rule>;
  webhooks?: Record<string, { url: string }>;
  mqtt?: Mqtt;
  public_url?: string;
}

export interface RuleStatus {
  fired: number;
  suppressed: number;
  last_fired: string | null;
  on_schedule: boolean;
  /** What it asks for that its cameras never report. */
  problem: string | null;
}

export interface WebhookStatus {
  pending: number;
  last_error: string | null;
  last_success: string | null;
}

export interface AlertStatus {
  time_zone: string;
  mqtt: { connected: boolean; error: string | null; topic: string } | null;
  webhooks: Record<string, WebhookStatus>;
  rules: Record<string, RuleStatus>;
}

export interface Delivery {
  id: string;
  webhook: string;
  rule: string | null;
  created: string;
  state: "pending" | "delivered" | "failed";
  attempts: number;
  next_attempt: string | null;
  error: string | null;
}

const path = "/api/v1/alerts";
/** Longer than the server waits for a receiver. */
const testTimeoutMs = 40_000;

export const alerts = {
  settings: () => get<AlertSettings>(path),
  /** Takes a JSON merge patch. */
  change: (patch: object) => send("PATCH", path, patch),
  status: () => get<AlertStatus>(`${path}/status`),
  deliveries: async () => (await get<{ deliveries: Delivery[] }>(`${path}/deliveries?limit=15`)).deliveries,
  async test(webhook: string) {
    const init = { method: "POST", signal: AbortSignal.timeout(testTimeoutMs) };
    const response = await request(`${path}/webhooks/${encodeURIComponent(webhook)}/test`, init);
    return (await response.json()) as { ok: boolean; error: string | null };
  },
};

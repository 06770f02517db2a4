import { byId, dataOf, http } from "../../../api/client.ts";
import { urlOf } from "../../../api/urls.ts";
import { fromTo, minute, type Period } from "../../../time/period.ts";

/** For requests that read many files, or wait for every node. */
const patiently = () => ({ signal: AbortSignal.timeout(2 * minute) });

export interface ExportOrder {
  cameras: string[];
  timestamps: boolean;
  /** The time-lapse's speed, or zero for none. */
  speed: number;
}

/** Throws the server's reason for refusing the export, which a download would not tell. */
export async function exportUrl(range: Period, { cameras, timestamps, speed }: ExportOrder): Promise<string> {
  const query = {
    cameras: cameras.map((id) => `${id}/`).join(""),
    ...fromTo(range),
    ...(timestamps && { timestamps: "1" as const }),
    ...(speed > 0 && { time_lapse: speed }),
  };
  const { data } = await http.GET("/api/v1/export.zip", { params: { query }, parseAs: "stream", ...patiently() });
  await data?.cancel();
  return urlOf("/api/v1/export.zip", { query });
}

export const fetchShares = async () => (await dataOf(http.GET("/api/v1/shares"))).shares;

export const addShare = (camera: string, range: Period, lifetime: number, note: string) =>
  dataOf(http.POST("/api/v1/shares", { body: { camera, ...fromTo(range), lifetime, note }, ...patiently() }));

export const revokeShare = (id: string) => http.DELETE("/api/v1/shares/{id}", byId(id));

export const previewDeletion = (id: string, range: Period) =>
  dataOf(http.GET("/api/v1/cameras/{id}/range", { params: { path: { id }, query: fromTo(range) }, ...patiently() }));

export function deleteRange(id: string, range: Period) {
  const params = { path: { id }, query: { ...fromTo(range), confirm: id } };
  return dataOf(http.DELETE("/api/v1/cameras/{id}/range", { params, ...patiently() }));
}

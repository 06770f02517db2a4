import { http } from "./client.ts";

/** The fingerprint of the new certificate, in an error that tells of a changed one. */
export const changedCertificate = (error: string) => /SHA-256 ((?:[0-9A-F]{2}:){31}[0-9A-F]{2})/.exec(error)?.[1];

export const trustCertificate = (fingerprint: string) =>
  http.POST("/api/v1/certificates/trust", { body: { fingerprint } });

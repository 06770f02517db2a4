import { useState } from "preact/hooks";
import { changedCertificate, trustCertificate } from "../api/certificates.ts";
import { useRights } from "../session/rights.ts";
import { ConfirmDialog } from "../ui/form-dialog.tsx";

/** The server's own words for a changed certificate are long, and point to its API. */
export const causeText = (error: string) =>
  changedCertificate(error) ? "The camera's certificate has changed, so the login was not sent." : error;

/** For a problem's message, which names the camera first. */
export const withoutApiAdvice = (message: string) =>
  changedCertificate(message) ? message.replace(/ to SHA-256 .*/, ", so the login was not sent.") : message;

/** Absent unless the error tells of a changed certificate, and the user may trust it. */
export function TrustButton({ error, onTrusted }: { error: string | null; onTrusted?: () => void }) {
  const { owner } = useRights();
  // What is trusted is what the dialog showed, whatever the camera offers by then.
  const [asked, setAsked] = useState<string | null>(null);
  const offered = changedCertificate(error ?? "");
  if (!owner || !offered) return null;
  return (
    <>
      <button type="button" class="button trust" onClick={() => setAsked(offered)}>
        Trust the new certificate
      </button>
      {asked !== null && (
        <ConfirmDialog
          title="Trust the new certificate?"
          action="Trust it"
          onSubmit={() => trustCertificate(asked).then(onTrusted)}
          onClose={() => setAsked(null)}
        >
          Do this only if the camera was reset, replaced or given a new certificate. Otherwise something may be posing
          as it, and would get its login. The camera's own settings should show this SHA-256 fingerprint:
          <code class="secret fingerprint">{asked}</code>
        </ConfirmDialog>
      )}
    </>
  );
}

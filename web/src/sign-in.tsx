import { useState } from "preact/hooks";
import { ApiError, api } from "./api/client.ts";
import { Field } from "./ui/field.tsx";
import { useAction } from "./ui/hooks.ts";
import { Notice } from "./ui/notice.tsx";

const wrongToken = "That is not this server's token. Check it and try again.";

/** Trades the token for a cookie. The token itself is not kept. */
export function SignIn() {
  const [token, setToken] = useState("");
  const { busy, error, run } = useAction();

  function submit(event: Event) {
    event.preventDefault();
    run(async () => {
      // A header cannot carry other characters.
      if (!/^[ -~]+$/.test(token.trim())) throw new ApiError(wrongToken, 401);
      await api.signIn(token.trim());
      await api.stats().catch(() => {
        throw new ApiError("The token is right, but the sign-in did not last. Allow cookies for this address.", 0);
      });
      location.reload();
    });
  }

  return (
    <main class="sign-in">
      <Notice icon="lock" title="Sign in to Watchword">
        <form onSubmit={submit}>
          <Field
            label="Token"
            secret="current-password"
            required
            hint="The value of “token” in the server's configuration."
            error={error?.status === 401 ? wrongToken : error?.message}
            value={token}
            onInput={setToken}
          />
          <button class="button primary" aria-disabled={busy}>
            Sign in
          </button>
        </form>
      </Notice>
    </main>
  );
}

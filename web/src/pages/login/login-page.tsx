import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { accounts } from "../../api/accounts.ts";
import { ApiError } from "../../api/client.ts";
import logo from "../../logo.svg";
import { Field } from "../../ui/field.tsx";
import { useForm } from "../../ui/form-dialog.tsx";
import { ErrorText } from "../../ui/notice.tsx";
import { CurrentSession } from "../../session/rights.ts";

const wrongToken = new ApiError("That is not this server's token. Check it and try again.", 401, "token");
const wrongPassword = new ApiError("The name or the password is wrong.", 401, "password");

/** Trades a password or the server's token for a cookie. Neither is kept. */
function LoginForm({ withToken }: { withToken: boolean }) {
  const { refresh } = useContext(CurrentSession);
  const form = useForm({ name: "", password: "", token: "" });
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => element.current?.querySelector("input")?.focus(), []);

  async function logIn() {
    const { name, password, token } = form.typed;
    // A header cannot carry other characters.
    if (withToken && !/^[ -~]+$/.test(token.trim())) throw wrongToken;
    await (withToken ? accounts.logInWithToken(token.trim()) : accounts.logIn(name.trim(), password)).catch(
      (error: unknown) => {
        if (error instanceof ApiError && error.status === 401) throw withToken ? wrongToken : wrongPassword;
        throw error;
      },
    );
    if (!(await accounts.session()).user) {
      throw new ApiError("That was right, but the login did not last. Allow cookies for this address.", 0);
    }
    refresh();
  }

  function submit(event: Event) {
    event.preventDefault();
    form.run(logIn);
  }

  return (
    <form ref={element} onSubmit={submit}>
      {withToken ? (
        <Field
          label="Token"
          secret="current-password"
          required
          hint="The value of “token” in the server's configuration."
          {...form.text("token")}
        />
      ) : (
        <>
          <Field label="Name" autocomplete="username" required {...form.text("name")} />
          <Field label="Password" secret="current-password" required {...form.text("password")} />
        </>
      )}
      <ErrorText error={form.otherError()} />
      <button class="button primary" aria-disabled={form.busy}>
        Log in
      </button>
    </form>
  );
}

export function LoginPage() {
  const { login } = useContext(CurrentSession);
  const [prefersToken, setPrefersToken] = useState(false);
  const withToken = login === "token" || prefersToken;
  useEffect(() => {
    document.title = "Log in · Watchword";
  }, []);
  return (
    <main class="login">
      <div class="sheet">
        <h1>
          <img src={logo} alt="" width={32} height={32} />
          Watchword
        </h1>
        <LoginForm key={withToken} withToken={withToken} />
        {!withToken && <p class="hint">Forgotten it? An admin can set a new one, under Accounts.</p>}
        {login === "account" && (
          <button type="button" class="button quiet" onClick={() => setPrefersToken(!prefersToken)}>
            {withToken ? "Use an account" : "Use the server's token"}
          </button>
        )}
      </div>
    </main>
  );
}

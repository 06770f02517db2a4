import { useContext, useEffect, useId, useRef, useState } from "preact/hooks";
import { accounts } from "../api/accounts.ts";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { FormDialog, useForm } from "../ui/form-dialog.tsx";
import { useAction } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { ErrorText } from "../ui/notice.tsx";
import { renew, turnOff } from "./notifications.ts";
import { NotifySwitch } from "./notify-switch.tsx";
import { checkRepeated, passwordHint } from "./password.ts";
import { CurrentSession, useRights } from "./rights.ts";
import { reach, roleNames } from "./wording.ts";

function PasswordDialog({ onClose }: { onClose: () => void }) {
  const form = useForm({ current: "", password: "", again: "" });
  async function change() {
    checkRepeated(form.typed);
    await accounts.changePassword(form.typed.current, form.typed.password);
    await renew().catch(() => null);
  }
  return (
    <FormDialog title="Change your password" form={form} action="Save" onSubmit={change} onClose={onClose}>
      <Field label="Current password" secret="current-password" required {...form.text("current")} />
      <Field label="New password" secret="new-password" required hint={passwordHint} {...form.text("password")} />
      <Field label="Repeat it" secret="new-password" required {...form.text("again")} />
      <p class="hint">Your other browsers will be logged out, and get no notifications until they log in again.</p>
    </FormDialog>
  );
}

export function AccountMenu() {
  const { login, user } = useContext(CurrentSession);
  const { owner } = useRights();
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const [changing, setChanging] = useState(false);
  const { busy, error, run } = useAction();
  const hide = () => menu.current?.hidePopover();

  const [notifying, setNotifying] = useState(false);
  const loggedIn = user !== null;
  useEffect(() => {
    if (loggedIn) void renew().catch(() => null); // The switch says what is wrong.
  }, [loggedIn]);

  function showNotifications() {
    hide();
    setNotifying(true);
  }

  async function logOut() {
    await turnOff().catch(() => null);
    await accounts.logOut();
    location.reload(); // Leaves no picture or transcript behind.
  }

  function changePassword() {
    hide();
    setChanging(true);
  }

  if (!user) return null;
  if (login === "none") {
    return (
      <a class="button quiet account" href={href({ page: "accounts" })}>
        <Icon name="person" />
        Accounts
      </a>
    );
  }
  const name = user.name ?? "Server token";
  return (
    <>
      <button type="button" class="button quiet account" popoverTarget={id} aria-label={`Account: ${name}`}>
        <Icon name="person" />
        <bdi>{name}</bdi>
      </button>
      <div class="account-menu" id={id} ref={menu} popover="auto">
        <p class="hint">
          {roleNames[user.role]} · {reach(user)}
        </p>
        {owner && (
          <a class="button quiet" href={href({ page: "accounts" })} onClick={hide}>
            <Icon name="person" />
            Accounts
          </a>
        )}
        <button type="button" class="button quiet" onClick={showNotifications}>
          <Icon name="bell" />
          Notifications
        </button>
        {user.name !== null && (
          <button type="button" class="button quiet" onClick={changePassword}>
            <Icon name="lock" />
            Change password
          </button>
        )}
        <button type="button" class="button quiet" aria-disabled={busy} onClick={() => run(logOut)}>
          <Icon name="leave" />
          Log out
        </button>
        <ErrorText error={error} />
      </div>
      {notifying && (
        <Dialog title="Notifications" onClose={() => setNotifying(false)}>
          <NotifySwitch />
        </Dialog>
      )}
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </>
  );
}

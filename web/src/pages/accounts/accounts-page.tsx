import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { accounts, type Token, type User } from "../../api/accounts.ts";
import { api } from "../../api/client.ts";
import type { Camera } from "../../api/types.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { CurrentSession } from "../../session/rights.ts";
import { reach, roleNames } from "../../session/wording.ts";
import { minute } from "../../time/period.ts";
import { dateText } from "../../time/wording.ts";
import { Banner } from "../../ui/banner.tsx";
import { AddButton, Badge, Card, Entry, Loading } from "../../ui/card.tsx";
import { ConfirmDialog } from "../../ui/form-dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { SecretDialog, TokenDialog } from "./token-dialog.tsx";
import { FirstAccountDialog, UserDialog } from "./user-dialog.tsx";

async function load() {
  const [users, tokens, speech] = await Promise.all([accounts.users(), accounts.tokens(), api.speech()]);
  return { users, tokens, wyoming: speech.enabled && speech.wyoming };
}

function describeToken({ user, max_priority, requests_per_minute, created }: Token): string {
  const limit = requests_per_minute === null ? "no rate limit" : `${requests_per_minute} requests a minute`;
  return `Acts as ${user} · speech priority up to ${max_priority} · ${limit} · made ${dateText(Date.parse(created))}`;
}

function describeUsage({ minutes_used, minutes_per_month }: Token): string {
  const used = minutes_used.toLocaleString(undefined, { maximumFractionDigits: 1 });
  if (minutes_per_month === null) return `${used} min of sound transcribed this month · no quota`;
  const spent = minutes_used >= minutes_per_month ? " · used up" : "";
  return `${used} of ${minutes_per_month.toLocaleString()} min of sound transcribed this month${spent}`;
}

export function AccountsPage({ cameras }: { cameras: Camera[] }) {
  const { login, user: me, refresh } = useContext(CurrentSession);
  const { value, error, reload } = useFetched(load, minute);
  const [dialog, setDialog] = useState<VNode | null>(null);
  const [secret, setSecret] = useState<string | null>(null);
  if (!value) return <Loading what="accounts" error={error} />;
  const { users, tokens, wyoming } = value;

  function close() {
    setDialog(null);
    reload();
    refresh();
  }

  const edit = (user?: User) => setDialog(<UserDialog user={user} cameras={cameras} onClose={close} />);
  const addToken = () => setDialog(<TokenDialog users={users} onMade={setSecret} onClose={close} />);

  const remove = ({ name }: User) =>
    setDialog(
      <ConfirmDialog
        title={`Remove “${name}”?`}
        action="Remove account"
        onSubmit={() => accounts.removeUser(name)}
        onClose={close}
      >
        {name === me?.name ? "You are" : "It is"} logged out at once, and the account's tokens stop working.
      </ConfirmDialog>,
    );

  const revoke = ({ id, label }: Token) =>
    setDialog(
      <ConfirmDialog
        title={`Revoke “${label || id}”?`}
        action="Revoke token"
        onSubmit={() => accounts.removeToken(id)}
        onClose={close}
      >
        Whatever uses it is refused from then on.
      </ConfirmDialog>,
    );

  const userEntry = (user: User) => (
    <Entry
      key={user.name}
      name={user.name}
      badge={user.name === me?.name && <Badge>You</Badge>}
      actions={
        <>
          <IconButton icon="edit" label={`Change ${user.name}`} onClick={() => edit(user)} />
          <IconButton icon="remove" label={`Remove ${user.name}`} onClick={() => remove(user)} />
        </>
      }
    >
      <p class="hint">
        {roleNames[user.role]} · {reach(user)}
      </p>
    </Entry>
  );

  const tokenEntry = (token: Token) => (
    <Entry
      key={token.id}
      name={token.label || token.id}
      actions={<IconButton icon="remove" label={`Revoke ${token.label || token.id}`} onClick={() => revoke(token)} />}
    >
      <p class="hint">{describeToken(token)}</p>
      <p class="hint">{describeUsage(token)}</p>
    </Entry>
  );

  return (
    <main class="sheets">
      <header>
        <h1>Accounts</h1>
      </header>
      {wyoming && (
        <Banner warning title="Wyoming has no login">
          <p>Whoever can reach its port can have speech transcribed. Keep it to a network that you trust.</p>
        </Banner>
      )}
      {users.length === 0 ? (
        <div class="sheet">
          <Notice icon="lock" title="No accounts yet">
            <p>
              {login === "none" ? "Anyone on this machine" : "Anyone with the server's token"} can see and change
              everything. With accounts, each person has a password, a role and their own cameras.
            </p>
            <AddButton
              primary
              text="Create the first account"
              onClick={() => setDialog(<FirstAccountDialog onClose={close} />)}
            />
          </Notice>
        </div>
      ) : (
        <>
          <Card title="People" action={<AddButton primary text="Add account" onClick={() => edit()} />}>
            <ul>{users.map(userEntry)}</ul>
          </Card>
          <Card
            title="API tokens"
            about="For programs. Give each its own, so that it can be limited and revoked by itself."
            action={<AddButton text="Add token" onClick={addToken} />}
          >
            {tokens.length > 0 && <ul>{tokens.map(tokenEntry)}</ul>}
          </Card>
        </>
      )}
      {dialog}
      {!dialog && secret !== null && <SecretDialog secret={secret} onClose={() => setSecret(null)} />}
    </main>
  );
}

import { useContext } from "preact/hooks";
import { accounts, type Role, type User } from "../../api/accounts.ts";
import { ifRemoved } from "../../api/client.ts";
import type { Camera } from "../../api/types.ts";
import { checkRepeated, passwordHint } from "../../session/password.ts";
import { CurrentSession } from "../../session/rights.ts";
import { roleNames } from "../../session/wording.ts";
import { Field } from "../../ui/field.tsx";
import { FormDialog, useForm } from "../../ui/form-dialog.tsx";
import { Check, Picks } from "../../ui/picks.tsx";
import { SelectField } from "../../ui/select-field.tsx";

function roleHint(role: Role, allCameras: boolean): string {
  if (role === "viewer") return "Watches live video and history, and transcribes. Changes nothing.";
  return allCameras
    ? "May do everything, accounts and alerts included."
    : "Also sets up, steers and records the cameras below. Has no say in accounts or alerts.";
}

/** Adds the admin that the server needs before any other account, and logs in as it. */
export function FirstAccountDialog({ onClose }: { onClose: () => void }) {
  const { refresh } = useContext(CurrentSession);
  const form = useForm({ name: "", password: "", again: "" });
  async function create() {
    checkRepeated(form.typed);
    const [name, password] = [form.typed.name.trim(), form.typed.password];
    await accounts.addUser({ name, password, role: "admin" });
    await accounts.logIn(name, password).finally(refresh);
  }
  return (
    <FormDialog title="The first account" form={form} action="Create account" onSubmit={create} onClose={onClose}>
      <p>It is an admin. From then on, the viewer and the API ask everyone for a login or a token.</p>
      <Field label="Name" autocomplete="username" required {...form.text("name")} />
      <Field label="Password" secret="new-password" required hint={passwordHint} {...form.text("password")} />
      <Field label="Repeat it" secret="new-password" required {...form.text("again")} />
    </FormDialog>
  );
}

/** Changes the account given, or adds one. */
export function UserDialog({ user, cameras, onClose }: { user?: User; cameras: Camera[]; onClose: () => void }) {
  const form = useForm({
    name: "",
    password: "",
    role: user?.role ?? "viewer",
    allCameras: !user?.cameras,
    cameras: user?.cameras ?? [],
  });
  const { name, password, role, allCameras } = form.typed;
  const rights = { role, cameras: allCameras ? null : form.typed.cameras };

  async function save() {
    if (!user) return accounts.addUser({ name: name.trim(), password, ...rights });
    // Only what was changed here, so as not to bring back rights that were taken away in another tab.
    const patch = {
      ...(role !== user.role && { role }),
      ...(JSON.stringify(rights.cameras) !== JSON.stringify(user.cameras) && { cameras: rights.cameras }),
      ...(password && { password }),
    };
    return accounts.changeUser(user.name, patch).catch(ifRemoved(`The account “${user.name}”`));
  }

  return (
    <FormDialog
      title={user ? `Change “${user.name}”` : "New account"}
      form={form}
      action={user ? "Save" : "Add account"}
      onSubmit={save}
      onClose={onClose}
    >
      {!user && <Field label="Name" required {...form.text("name")} />}
      <Field
        label="Password"
        secret="new-password"
        required={!user}
        placeholder={user && "Unchanged"}
        hint={user ? "A new one logs this account out everywhere, and revokes its tokens." : passwordHint}
        {...form.text("password")}
      />
      <SelectField
        label="Role"
        options={Object.entries(roleNames) as [Role, string][]}
        hint={roleHint(role, allCameras)}
        {...form.choice("role")}
      />
      <Check label="All cameras, those added later too" {...form.choice("allCameras")} />
      {!allCameras && (
        <Picks label="Cameras" none="None" options={cameras.map(({ id }) => id)} {...form.choice("cameras")} />
      )}
    </FormDialog>
  );
}

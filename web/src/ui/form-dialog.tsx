import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Dialog } from "./dialog.tsx";
import { useAction } from "./hooks.ts";
import { ErrorText } from "./notice.tsx";

type TextKey<T> = { [Key in keyof T]: string extends T[Key] ? Key : never }[keyof T] & string;

/** What is typed in a form, and its request. An error goes to the field whose key ends the error's `param`. */
export function useForm<T extends object>(first: T | (() => T)) {
  const [typed, setTyped] = useState(first);
  const { busy, error, run } = useAction();
  const fields: string[] = [];
  const isAbout = (key: string) => `.${error?.param ?? ""}`.endsWith(`.${key}`);
  const set = (key: keyof T) => (value: unknown) => setTyped((old) => ({ ...old, [key]: value }));
  return {
    typed,
    busy,
    run,
    /** Props for a Field. */
    text(key: TextKey<T>) {
      fields.push(key);
      return { value: typed[key] as string, onInput: set(key), error: error && isAbout(key) ? error : undefined };
    },
    /** Props for any other control. */
    choice: <Key extends keyof T>(key: Key) => ({ value: typed[key], onChange: set(key) as (value: T[Key]) => void }),
    /** The error, unless a field shows it. */
    otherError: () => (fields.some(isAbout) ? null : error),
  };
}

interface Props {
  title: string;
  form: Pick<ReturnType<typeof useForm>, "busy" | "run" | "otherError">;
  /** The button's text. */
  action: string;
  danger?: boolean;
  wide?: boolean;
  /** The dialog closes once this succeeds. */
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({ title, form, action, danger, wide, onSubmit, onClose, children }: Props) {
  const element = useRef<HTMLFormElement>(null);
  const error = form.otherError();
  useEffect(() => {
    element.current?.querySelector(":scope > .error")?.scrollIntoView({ block: "nearest" });
  }, [error]);
  function submit(event: Event) {
    event.preventDefault();
    event.stopPropagation(); // It may have been opened from another form.
    form.run(() => onSubmit().then(onClose));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form ref={element} class={wide ? "wide-form" : undefined} onSubmit={submit}>
        {children}
        <ErrorText error={error} />
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button class={danger ? "button danger" : "button primary"} aria-disabled={form.busy}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** Asks before something is lost. */
export function ConfirmDialog({ children, ...props }: Omit<Props, "form" | "danger" | "wide">) {
  return (
    <FormDialog {...props} form={useForm({})} danger>
      <p>{children}</p>
    </FormDialog>
  );
}

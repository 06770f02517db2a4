import type { ComponentChildren } from "preact";
import { Icon } from "./icon.tsx";

interface Props {
  title: string;
  warning?: boolean;
  children?: ComponentChildren;
}

export function Banner({ title, warning, children }: Props) {
  return (
    <div class={warning ? "banner warning" : "banner"} role={warning ? "alert" : undefined}>
      {warning && <Icon name="warning" />}
      <strong>{title}</strong>
      {children}
    </div>
  );
}

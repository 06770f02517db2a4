import type { ComponentChildren } from "preact";
import { AccountMenu } from "../session/account-menu.tsx";
import logo from "../logo.svg";
import { href } from "../route.ts";

function skipToPage() {
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  main?.focus();
}

/** On a phone, the navigation in it is a bar at the bottom. */
export function Masthead({ children }: { children: ComponentChildren }) {
  return (
    <header class="masthead">
      <button type="button" class="button skip" onClick={skipToPage}>
        Skip to the page
      </button>
      <a class="brand" href={href({ page: "cameras" })}>
        <img src={logo} alt="" width={24} height={24} />
        Watchword
      </a>
      {children}
      <AccountMenu />
    </header>
  );
}

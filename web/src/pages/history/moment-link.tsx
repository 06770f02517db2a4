import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useVisible } from "../../ui/hooks.ts";
import { Icon, type IconName } from "../../ui/icon.tsx";
import { thumbnailQueue, useFrame } from "./use-frame.ts";

const thumbnailWidth = 160;

/** A thumbnail from the footage, fetched once it has come into view. */
export function RecordedThumbnail({ camera, time, icon }: { camera: string; time: number; icon: IconName }) {
  const element = useRef<HTMLSpanElement>(null);
  const visible = useVisible(element);
  const [fetched, setFetched] = useState(false);
  const picture = useFrame(thumbnailQueue, camera, visible || fetched ? time : null, thumbnailWidth);
  useEffect(() => setFetched(picture !== null), [picture]);
  return (
    <span class="thumbnail" ref={element}>
      {picture ? <img src={picture} alt="" /> : <Icon name={icon} />}
    </span>
  );
}

interface Props {
  href: string;
  current: boolean;
  onFollow: () => void;
  children: ComponentChildren;
}

/** A row of a list that plays a moment. */
export function MomentLink({ href, current, onFollow, children }: Props) {
  function follow({ ctrlKey, metaKey, shiftKey }: MouseEvent) {
    if (ctrlKey || metaKey || shiftKey) return;
    // To play the same moment again does not change the address.
    if (location.hash === href) dispatchEvent(new HashChangeEvent("hashchange"));
    // On a narrow screen the player is above the list.
    document.querySelector(".replay")?.scrollIntoView({ block: "nearest" });
    onFollow();
  }
  return (
    <a class="event" href={href} aria-current={current} onClick={follow}>
      {children}
    </a>
  );
}

import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Visit } from "../../api/types.ts";
import type { ReviewedVisit } from "../../api/visits.ts";
import { minuteText } from "../../time/wording.ts";
import { useMedia, useSettled } from "../../ui/hooks.ts";
import { Icon } from "../../ui/icon.tsx";
import { happening } from "./wording.ts";

/** As in the style sheet. */
const previewFrames = 8;
/** A preview costs the server eight decodes, so none is fetched for a card that is only passed. */
const lingerMs = 300;

export const pictureUrl = ({ picture, picture_time }: Visit) => `${picture}?r=${Date.parse(picture_time)}`;

/** Whether the element lies across the middle of the screen. */
function useCentred(element: RefObject<Element | null>, wanted: boolean): boolean {
  const [centred, setCentred] = useState(false);
  useEffect(() => {
    if (!wanted || !element.current) return;
    const observer = new IntersectionObserver((entries) => setCentred(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "-50% 0px",
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, wanted]);
  return wanted && centred;
}

/** It stays hidden until it has loaded, so a visit with no footage keeps its picture. */
function Preview({ visit }: { visit: Visit }) {
  const [src] = useState(`${visit.preview}?r=${visit.revision}`);
  const [aspect, setAspect] = useState<number | null>(null);
  return (
    <span class="visit-preview" hidden={aspect === null} style={{ "--aspect": aspect ?? 1 }}>
      <span>
        <img
          src={src}
          alt=""
          onLoad={({ currentTarget: strip }) => setAspect(strip.naturalWidth / previewFrames / strip.naturalHeight)}
        />
      </span>
    </span>
  );
}

interface Props {
  visit: ReviewedVisit;
  href: string;
  /** The player covers the page. */
  covered: boolean;
  onOpen: () => void;
}

export function VisitCard({ visit, href, covered, onOpen }: Props) {
  const element = useRef<HTMLAnchorElement>(null);
  const [pointed, setPointed] = useState(false);
  const [broken, setBroken] = useState("");
  const centred = useCentred(element, useMedia("(hover: none)"));
  const wanted = !useMedia("(prefers-reduced-motion: reduce)") && !covered && (pointed || centred);
  const previewing = useSettled(wanted, lingerMs) && wanted;
  const picture = pictureUrl(visit);
  const attempt = `${picture} ${visit.revision}`;
  const words = visit.text.trim();
  return (
    <a
      ref={element}
      class="visit"
      href={href}
      data-visit={visit.id}
      data-severity={visit.severity}
      data-seen={visit.seen}
      onClick={({ ctrlKey, metaKey, shiftKey }) => !(ctrlKey || metaKey || shiftKey) && onOpen()}
      onPointerEnter={({ pointerType }) => setPointed(pointerType !== "touch")}
      onPointerLeave={() => setPointed(false)}
    >
      <span class="visit-picture">
        {broken === attempt ? (
          <Icon name={visit.tracks.length > 0 ? "camera" : visit.triggers.length > 0 ? "bell" : "speech"} />
        ) : (
          <img src={picture} alt="" loading="lazy" onError={() => setBroken(attempt)} />
        )}
        {previewing && <Preview visit={visit} />}
        <span class="visit-tags">
          {visit.severity === "alert" && <span class="alert-tag">Alert</span>} {visit.end === null && <span>Now</span>}
        </span>
      </span>{" "}
      <span class="visit-words">
        {!visit.seen && (
          <span class="visit-dot">
            <span class="unseen">Unseen: </span>
          </span>
        )}
        <strong>
          <bdi>{visit.camera}</bdi>, <time dateTime={visit.start}>{minuteText(Date.parse(visit.start))}</time>
        </strong>
        , {happening(visit)}
        {words && (
          <>
            : “<bdi>{words}</bdi>”
          </>
        )}
      </span>
    </a>
  );
}

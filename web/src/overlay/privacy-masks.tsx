import { useLayoutEffect, useState } from "preact/hooks";
import type { Camera } from "../api/types.ts";
import type { Size } from "./geometry.ts";

/** Blacks out what the server cannot, since it never re-encodes video. It is letterboxed just as the video is. */
export function PrivacyMasks({ camera, video }: { camera: Camera; video: HTMLVideoElement | null }) {
  const [played, setPlayed] = useState<Size | null>(null);
  useLayoutEffect(() => {
    const measure = () => {
      if (video?.videoWidth) setPlayed({ width: video.videoWidth, height: video.videoHeight });
    };
    measure();
    video?.addEventListener("resize", measure);
    return () => video?.removeEventListener("resize", measure);
  }, [video]);

  const size = played ?? camera.video;
  if (!size || !camera.privacy_masks?.length) return null;
  return (
    <svg class="privacy-masks" viewBox={`0 0 ${size.width} ${size.height}`} aria-hidden="true">
      {camera.privacy_masks.map((polygon, index) => (
        <polygon key={index} points={polygon.map(([x, y]) => `${x * size.width},${y * size.height}`).join(" ")} />
      ))}
    </svg>
  );
}

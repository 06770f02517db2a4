import type { Camera } from "../api/types.ts";

/** The shape of a grid's pictures: the median of the cameras' shapes. */
export function commonAspect(cameras: Camera[]): number {
  const aspects = cameras.flatMap(({ video }) => (video?.width && video.height ? [video.width / video.height] : []));
  return aspects.sort((a, b) => a - b)[Math.floor(aspects.length / 2)] ?? 16 / 9;
}

import type { OnvifStream, Probe } from "../../api/setup.ts";

/** Below this, a person at a distance is too few pixels for the model. */
const leastAnalysedHeight = 360;
const codecNames = new Map(Object.entries({ h264: "H.264", h265: "H.265", hevc: "H.265" }));

const pixels = ({ width, height }: OnvifStream) => width * height;
const isJpeg = ({ codec }: OnvifStream) => /jpeg/i.test(codec);

/** The largest stream to view, and the smallest that will do to analyse. JPEG is the last resort for both. */
export function suggest(streams: OnvifStream[]): { main: OnvifStream | undefined; sub: OnvifStream | undefined } {
  const usable = streams.every(isJpeg) ? streams : streams.filter((stream) => !isJpeg(stream));
  const [main, ...others] = usable.toSorted((a, b) => pixels(b) - pixels(a));
  const smaller = others.filter((stream) => main && pixels(stream) < pixels(main));
  return { main, sub: smaller.findLast(({ height }) => height >= leastAnalysedHeight) ?? smaller[0] };
}

export function formatText({ codec, width, height, fps }: OnvifStream | NonNullable<Probe["video"]>): string {
  const facts = [
    width && height && `${width}×${height}`,
    codec && (codecNames.get(codec.toLowerCase()) ?? codec.toUpperCase()),
    fps && `${Math.round(fps)} fps`,
  ];
  return facts.filter(Boolean).join(" · ");
}

import type { Insight, MotionMask } from "../../../api/setup.ts";
import type { Box, Point } from "../../../api/types.ts";
import { movingSpans } from "./insights.ts";
import { type Place, placeTags } from "./tags.ts";

export const marks = {
  motion: { name: "Motion", colour: "#ff4d8d" },
  region: { name: "Regions", colour: "#a3e635" },
  sweep: { name: "Sweep", colour: "#a78bfa" },
  detections: { name: "Detections", colour: "#fdba74" },
  tracks: { name: "Tracks", colour: "#5eead4" },
};
export type Mark = keyof typeof marks;
export type Marks = Record<Mark, boolean>;

const ink = "#0b1214";
const pale = "#e2e8f0";
const verdicts = { strong: "", weak: ", too weak to label", unwanted: ", not wanted" };

/** One pixel of the canvas for each of the mask's. */
export function paintMask(canvas: HTMLCanvasElement, mask: MotionMask | null | undefined): void {
  const { width = 1, height = 1 } = mask ?? {};
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;
  context.clearRect(0, 0, width, height);
  context.fillStyle = marks.motion.colour;
  for (const [start, end] of mask ? movingSpans(mask) : []) {
    for (let row = Math.floor(start / width); row * width < end; row++) {
      context.fillRect(start - row * width, row, end - start, 1);
    }
  }
}

interface Findings {
  insight: Insight | undefined;
  motionMasks: Point[][];
  minArea: number;
}

export function paintFindings(canvas: HTMLCanvasElement, findings: Findings, shown: Marks): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
  const context = canvas.getContext("2d");
  if (!context) return;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  const textHeight = width < 520 ? 13 : 17;
  context.font = `600 ${0.68 * textHeight}px system-ui, sans-serif`;
  context.textBaseline = "middle";

  const stroke = (colour: string, lineWidth: number, dashed: boolean) => {
    context.setLineDash(dashed ? [4, 4] : []);
    Object.assign(context, { strokeStyle: colour, lineWidth }).stroke();
  };
  const outline = (box: Box, colour: string, lineWidth: number, dashed = false) => {
    context.beginPath();
    // Inside the box, so that one round the whole picture shows.
    context.rect(box[0] * width + 1, box[1] * height + 1, box[2] * width - 2, box[3] * height - 2);
    stroke(colour, lineWidth, dashed);
  };
  const tags: (Place & { text: string; colour: string; rank: number })[] = [];
  const tag = (text: string, left: number, top: number, colour: string, rank: number) =>
    tags.push({ text, left, top, colour, rank, width: context.measureText(text).width + 8, height: textHeight });

  if (shown.motion) {
    for (const polygon of findings.motionMasks) {
      context.beginPath();
      for (const [x, y] of polygon) context.lineTo(x * width, y * height);
      context.closePath();
      context.fillStyle = "rgb(0 0 0 / 0.35)";
      context.fill("evenodd");
      stroke(marks.motion.colour, 1, true);
    }
    const side = Math.sqrt(findings.minArea * width * height);
    outline([6 / width, 1 - (side + 8) / height, (side + 2) / width, (side + 2) / height], marks.motion.colour, 1.5);
    for (const blob of findings.insight?.blobs ?? []) outline(blob, marks.motion.colour, 1);
  }
  for (const { loop, areas, detections } of findings.insight?.searches ?? []) {
    for (const area of shown[loop] ? areas : []) outline(area, marks[loop].colour, 2);
    for (const { box, label, score, verdict } of shown.detections ? detections : []) {
      outline(box, marks.detections.colour, 1.25, verdict !== "strong");
      const text = `${label} ${Math.round(score * 100)}%${verdicts[verdict]}`;
      tag(text, box[0] * width, (box[1] + box[3]) * height, marks.detections.colour, score + Number(verdict === "strong"));
    }
  }
  for (const { id, box, label, confirmed } of (shown.tracks ? findings.insight?.tracks : null) ?? []) {
    const colour = confirmed ? marks.tracks.colour : pale;
    outline(box, colour, confirmed ? 2 : 1, !confirmed);
    const text = label === "unknown" ? `#${id}` : `#${id} ${label}`;
    tag(text, box[0] * width, box[1] * height - textHeight, colour, confirmed ? 4 : 3);
  }
  // A small picture has room for few, so tracks come first, and then the surest detections.
  tags.sort((a, b) => b.rank - a.rank);
  for (const placed of placeTags(tags, { width, height })) {
    context.fillStyle = placed.colour;
    context.fillRect(placed.left, placed.top, placed.width, textHeight);
    context.fillStyle = ink;
    context.fillText(placed.text, placed.left + 4, placed.top + textHeight / 2 + 0.5, placed.width - 8);
  }
}

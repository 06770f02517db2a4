import type { Camera, Line, Point } from "../api/types.ts";
import { crossingVector, letterbox, overlap, type Rect, type Size } from "./geometry.ts";
import type { Layers } from "./layers.ts";
import type { Glow, Scene } from "./timeline.ts";

type Context = CanvasRenderingContext2D;

const zoneColour = "#7dd3fc";
const lineColour = "#fcd34d";
const ink = "#0b1214";
const labelColours = new Map([
  ["person", "#5eead4"],
  ["car", "#fdba74"],
  ["unknown", "#e2e8f0"],
]);
const otherColours = ["#c4b5fd", "#f9a8d4", "#bef264", "#fca5a5", "#a5b4fc"];

function colourOf(label: string): string {
  const hash = Array.from(label).reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return labelColours.get(label) ?? otherColours[hash % otherColours.length] ?? ink;
}

/** Draws in CSS pixels, with the origin at the picture's corner. */
class Painter {
  readonly #context: Context;
  readonly #size: Size;
  readonly #compact: boolean;
  readonly #labels: { label: string; area: Rect }[] = [];

  constructor(context: Context, size: Size) {
    this.#context = context;
    this.#size = size;
    this.#compact = size.width < 520;
    context.font = `600 ${this.#compact ? 9.5 : 11.5}px system-ui, sans-serif`;
    context.textBaseline = "middle";
    context.lineJoin = context.lineCap = "round";
  }

  zone(name: string, polygon: Point[], glow: Glow | undefined): void {
    const strength = glow?.strength ?? 0;
    const corners = polygon.map((point) => this.#place(point));
    this.#trace(corners);
    this.#context.closePath();
    this.#fill(zoneColour, 0.1 + 0.35 * strength);
    this.#stroke(zoneColour, 1.25 + 2 * strength, 0.9);
    const [x, y] = corners.reduce((top, corner) => (corner[1] < top[1] ? corner : top));
    this.#tag(name, this.#tagArea(name, x, y), ink, zoneColour);
  }

  line(name: string, line: Line, glow: Glow | undefined): void {
    const strength = glow?.strength ?? 0;
    const from = this.#place(line.from);
    const to = this.#place(line.to);
    this.#trace([from, to]);
    if (glow) this.#stroke(lineColour, 16, 0.45 * strength);
    this.#stroke(lineColour, 1.75 + 2 * strength, 0.95);

    // At rest the arrow shows left_to_right; during a crossing, the way that the object went.
    const [dx, dy] = crossingVector(line, glow?.direction ?? "left_to_right", this.#size);
    const unit = (this.#compact ? 4 : 6) * (1 + strength);
    const at = (ahead: number, aside: number): Point => [
      (from[0] + to[0]) / 2 + unit * (ahead * dx - aside * dy),
      (from[1] + to[1]) / 2 + unit * (ahead * dy + aside * dx),
    ];
    this.#trace([at(0, 0), at(3.5, 0), at(2.5, 1), at(3.5, 0), at(2.5, -1)]);
    this.#stroke(lineColour, 1.75 + strength, 0.95);
    this.#tag(name, this.#tagArea(name, ...from), ink, lineColour);
  }

  trail({ trail, label }: Scene["tracks"][number]): void {
    const points = trail.map((point) => this.#place(point));
    // Ever shorter tails, one upon another, make the old end fade.
    for (const share of [0, 0.25, 0.5, 0.75]) {
      this.#trace(points.slice(Math.floor(points.length * share)));
      this.#stroke(colourOf(label), this.#compact ? 1.5 : 2.5, 0.4);
    }
  }

  box({ box, label, confirmed }: Scene["tracks"][number]): void {
    this.#context.beginPath();
    this.#context.roundRect(...this.#place([box[0], box[1]]), ...this.#place([box[2], box[3]]), 3);
    if (confirmed) {
      const width = this.#compact ? 1.25 : 2;
      this.#stroke(ink, width + 1.5, 0.35);
      this.#stroke(colourOf(label), width, 1);
    } else {
      this.#context.setLineDash([3, 4]);
      this.#stroke("#fff", 1, 0.7);
      this.#context.setLineDash([]);
    }
  }

  label({ box, label, score }: Scene["tracks"][number]): void {
    const text = this.#compact || label === "unknown" ? label : `${label} ${Math.round(score * 100)}%`;
    const [x, y] = this.#place([box[0], box[1]]);
    const area = this.#tagArea(text, x - 1, y - 2);
    // In a crowd, one tag speaks for its neighbours of the same kind.
    if (this.#labels.some((drawn) => drawn.label === label && overlap(drawn.area, area))) return;
    this.#labels.push({ label, area });
    this.#tag(text, area, colourOf(label), ink);
  }

  #place([x, y]: Point): Point {
    return [x * this.#size.width, y * this.#size.height];
  }

  #trace(points: Point[]): void {
    this.#context.beginPath();
    for (const point of points) this.#context.lineTo(...point);
  }

  #stroke(colour: string, width: number, opacity: number): void {
    this.#context.strokeStyle = colour;
    this.#context.lineWidth = width;
    this.#context.globalAlpha = opacity;
    this.#context.stroke();
  }

  #fill(colour: string, opacity: number): void {
    this.#context.fillStyle = colour;
    this.#context.globalAlpha = opacity;
    this.#context.fill();
  }

  /** Stands on (x, y), moved as needed to stay in the picture. */
  #tagArea(text: string, x: number, y: number): Rect {
    const height = this.#compact ? 13 : 17;
    const width = this.#context.measureText(text).width + 8;
    const left = Math.max(0, Math.min(x, this.#size.width - width));
    const top = Math.max(0, Math.min(y, this.#size.height) - height);
    return { left, top, width, height };
  }

  #tag(text: string, { left, top, width, height }: Rect, background: string, colour: string): void {
    const context = this.#context;
    context.beginPath();
    context.roundRect(left, top, width, height, 3);
    this.#fill(background, 0.9);
    context.fillStyle = colour;
    context.globalAlpha = 1;
    context.fillText(text, left + 4, top + height / 2 + 0.5);
  }
}

/** Redraws the canvas, which lies exactly over a letterboxed picture of the given size. */
export function drawOverlay(canvas: HTMLCanvasElement, picture: Size, camera: Camera, scene: Scene, layers: Layers) {
  const space = { width: canvas.clientWidth, height: canvas.clientHeight };
  const context = canvas.getContext("2d");
  if (!context || space.width === 0 || space.height === 0) return;
  const width = Math.round(space.width * devicePixelRatio);
  const height = Math.round(space.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.resetTransform();
  context.clearRect(0, 0, width, height);

  const area = letterbox(picture, space);
  context.scale(width / space.width, height / space.height);
  context.translate(area.left, area.top);
  const painter = new Painter(context, area);
  if (layers.zones) {
    for (const [name, zone] of Object.entries(camera.zones ?? {}))
      painter.zone(name, zone.polygon, scene.zones.get(name));
  }
  if (layers.lines) {
    for (const [name, line] of Object.entries(camera.lines ?? {})) painter.line(name, line, scene.lines.get(name));
  }
  const confirmed = scene.tracks.filter((track) => track.confirmed);
  if (layers.trails) for (const track of confirmed) painter.trail(track);
  for (const track of scene.tracks) if (track.confirmed ? layers.boxes : layers.motion) painter.box(track);
  if (layers.labels) for (const track of confirmed) painter.label(track);
}

import type { Loop } from "../../../api/setup.ts";
import type { Path } from "../merge-patch.ts";

/** A number that can be tuned. */
export interface Knob {
  path: Path;
  label: string;
  hint: string;
  /** A percentage is stored as a fraction. */
  unit: "%" | "s" | "px" | "";
  /** The slider's positions, in the unit shown. A typed number may lie between or beyond them. */
  stops: number[];
  most: number;
  least?: number;
  whole?: boolean;
}

const upTo = (last: number, step: number) => Array.from({ length: last / step }, (_, index) => (index + 1) * step);

export const motionKnobs: Knob[] = [
  {
    path: ["motion", "threshold"],
    label: "Threshold",
    hint: "The least change of brightness, out of 255. Lower it for dark things at night; raise it if noise lights up.",
    unit: "",
    stops: [...upTo(40, 1), 45, 50, 60, 70, 80, 100, 130, 170, 255],
    least: 1,
    most: 255,
    whole: true,
  },
  {
    path: ["motion", "min_area"],
    label: "Smallest patch",
    hint: "As a share of the picture; the square in its corner is this size. Raise it for rain or insects.",
    unit: "%",
    stops: [0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10],
    most: 100,
  },
];

export const gapKnob: Knob = {
  path: ["tracker", "max_gap"],
  label: "Longest gap",
  hint: "How long a track outlives its last sighting. Raise it if one person becomes two behind an obstacle.",
  unit: "s",
  stops: [0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 60],
  most: 3600,
};

/** Each with the value that it has until it is set. */
export function objectKnobs(label: string): [Knob, usual: number][] {
  const areas = [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100];
  const scores = [0, ...upTo(100, 5)];
  const knob = (key: string, name: string, stops: number[], hint: string): Knob => ({
    path: ["objects", label, key],
    label: name,
    hint,
    unit: "%",
    stops,
    most: 100,
  });
  return [
    [knob("min_area", "Least size", areas, "As a share of the picture. Raise it for what is too far away."), 0],
    [knob("max_area", "Greatest size", areas, "Lower it for a wall or a shadow that is taken for this label."), 1],
    [knob("min_score", "Least score", scores, "Weaker detections neither start a track nor continue one."), 0],
    [knob("max_score", "Greatest score", scores, "Stronger detections are dropped."), 1],
  ];
}

export function loopKnobs(loop: Loop): Knob[] {
  const knobs: Knob[] = [
    {
      path: ["detector", loop, "label_score"],
      label: "Score to label",
      hint: "A detection this sure can start or label a track. Lower gives fewer misses, and more wrong labels.",
      unit: "%",
      stops: upTo(95, 5),
      most: 100,
    },
    {
      path: ["detector", loop, "min_score"],
      label: "Score to keep",
      hint: "Weaker detections are dropped. Stronger ones can continue a track.",
      unit: "%",
      stops: upTo(95, 5),
      most: 100,
    },
    {
      path: ["detector", loop, "interval"],
      label: "Interval",
      hint: "The least time between two runs. Longer saves CPU, and labels come later.",
      unit: "s",
      stops: [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30, 60],
      most: 86_400,
    },
    {
      path: ["detector", loop, "size"],
      label: "Input size",
      hint: "The longest side that the model sees; 0 lets it choose. CPU grows with its square.",
      unit: "px",
      stops: [0, 160, 224, 256, 320, 416, 512, 640, 800, 960, 1280],
      most: 4096,
      whole: true,
    },
  ];
  const tiles: Knob = {
    path: ["detector", loop, "tiles"],
    label: "Tiles a side",
    hint: "Above 1, parts of the picture are searched too. That finds smaller things, for one more run a tile.",
    unit: "",
    stops: upTo(8, 1),
    least: 1,
    most: 8,
    whole: true,
  };
  return loop === "sweep" ? [...knobs, tiles] : knobs;
}

const scaleOf = ({ unit }: Knob) => (unit === "%" ? 100 : 1);
/** The server holds 32-bit floats, whose last digits are noise. */
const rounded = (value: number) => Number(value.toPrecision(6));

export const shownValue = (knob: Knob, stored: number) => rounded(stored * scaleOf(knob));
export const storedValue = (knob: Knob, shown: number) => rounded(shown / scaleOf(knob));
export const withUnit = ({ unit }: Knob, shown: number) => `${shown}${unit === "%" || unit === "" ? "" : " "}${unit}`;

export function nearestStop({ stops }: Knob, shown: number): number {
  const distances = stops.map((stop) => Math.abs(stop - shown));
  return distances.indexOf(Math.min(...distances));
}

/** Takes a decimal comma, and the knob's own unit. */
export function parseTyped(knob: Knob, text: string): number | Error {
  const { least = 0, most, whole, unit } = knob;
  const [, digits, suffix = ""] = /^(\d+[.,]?\d*|[.,]\d+)\s*(\S*)$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(digits?.replace(",", "."));
  const fits = value >= least && value <= most && (!whole || Number.isInteger(value));
  if (fits && (suffix === "" || suffix === unit)) return value;
  return new Error(`Give a ${whole ? "whole " : ""}number from ${least} to ${withUnit(knob, most)}.`);
}

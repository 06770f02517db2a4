// Draws the logo as PNG at build time, since phones take no SVG for an app's icon.
import { crc32, deflateSync } from "node:zlib";
import type { Plugin } from "vite";

const teal = [0x0f, 0x76, 0x6e];

/** How far a point is outside the logo's white parts. Both are in the units of src/logo.svg, from its centre. */
function distance(x: number, y: number): number {
  const [across, down] = [Math.max(Math.abs(x), Math.abs(y)), Math.min(Math.abs(x), Math.abs(y))];
  const corner = down > 7 ? Math.abs(Math.hypot(across - 7, down - 7) - 2) : Math.hypot(across - 9, Math.max(4 - down, 0));
  return Math.min(corner - 1.1, Math.hypot(x, y) - 4);
}

function chunk(type: string, data: Buffer): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  whole.writeUInt32BE(data.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** `span` is the picture's width in the logo's units, and `colour` gives RGBA for how white a pixel is. */
function draw(size: number, span: number, colour: (white: number) => number[]): Buffer {
  const unit = (pixel: number) => ((pixel + 0.5) / size - 0.5) * span;
  const pixels = Array.from({ length: size }, (_, index) => unit(index));
  const white = (x: number, y: number) => Math.min(1, Math.max(0, 0.5 - (distance(x, y) * size) / span));
  const rows = pixels.map((y) => Buffer.from([0, ...pixels.flatMap((x) => colour(white(x, y)))]));
  const head = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0]);
  head.writeUInt32BE(size);
  head.writeUInt32BE(size, 4);
  const parts = [chunk("IHDR", head), chunk("IDAT", deflateSync(Buffer.concat(rows))), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...parts]);
}

export const icons: Plugin = {
  name: "icons",
  generateBundle() {
    const onTeal = (white: number) => [...teal.map((part) => part + (255 - part) * white), 255];
    const files = {
      "icon-192": draw(192, 36, onTeal),
      "icon-512": draw(512, 36, onTeal),
      "badge-96": draw(96, 24, (white) => [255, 255, 255, 255 * white]),
    };
    for (const [name, source] of Object.entries(files)) {
      this.emitFile({ type: "asset", fileName: `assets/${name}.png`, source });
    }
  },
};

import assert from "node:assert/strict";
import { test } from "node:test";
import { encodePcm, loudness } from "./pcm.ts";

test("samples are little-endian, and clip rather than wrap", () => {
  const bytes = new Uint8Array(encodePcm(Float32Array.of(0, 0.5, 1.5, -1.5)));
  assert.deepEqual([...bytes], [0, 0, 0, 0x40, 0xff, 0x7f, 0x01, 0x80]);
});

test("loudness runs from silence to full scale in decibels", () => {
  const of = (amplitude: number) => Number(loudness(Float32Array.of(amplitude, -amplitude)).toFixed(2));
  assert.deepEqual([0, 0.0001, 0.01, 0.1, 1, 2].map(of), [0, 0, 0.33, 0.67, 1, 1]);
});

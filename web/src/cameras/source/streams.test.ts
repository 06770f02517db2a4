import assert from "node:assert/strict";
import { test } from "node:test";
import type { OnvifStream } from "../../api/setup.ts";
import { formatText, suggest } from "./streams.ts";

const stream = (height: number, codec = "H264") =>
  ({ width: (height * 16) / 9, height, codec, fps: 25 }) as OnvifStream;

function suggested(...streams: OnvifStream[]) {
  const { main, sub } = suggest(streams);
  return [main?.height, sub?.height];
}

test("the largest stream is viewed, and the smallest that will do is analysed", () => {
  assert.deepEqual(suggested(stream(180), stream(720), stream(2160), stream(360)), [2160, 360]);
  assert.deepEqual(suggested(stream(1080), stream(144), stream(288)), [1080, 288]);
  assert.deepEqual(suggested(stream(1080), stream(1080)), [1080, undefined]);
  assert.deepEqual(suggested(), [undefined, undefined]);
});

test("JPEG is suggested only when there is nothing else", () => {
  assert.deepEqual(suggested(stream(2160, "JPEG"), stream(1080), stream(360, "JPEG")), [1080, undefined]);
  assert.deepEqual(suggested(stream(720, "JPEG")), [720, undefined]);
});

test("what a camera does not say is left out", () => {
  assert.equal(formatText(stream(720)), "1280×720 · H.264 · 25 fps");
  assert.equal(formatText({ ...stream(0, "hevc"), fps: 0 }), "H.265");
});

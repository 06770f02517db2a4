import assert from "node:assert/strict";
import { test } from "node:test";
import { JpegSplitter, maxJpegBytes } from "./jpeg-splitter.ts";

/** A JPEG's structure, with a table that holds the bytes of the end marker. */
const jpeg = (data: number) => [0xff, 0xd8, 0xff, 0xdb, 0, 4, 0xff, 0xd9, 0xff, 0xda, 0, 2, data, 0xff, 0, 0xff, 0xd9];
const part = (data: number) => [
  ...new TextEncoder().encode("\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n"),
  ...jpeg(data),
];

test("pictures come out whole wherever the chunks are cut", () => {
  const stream = Uint8Array.from([...part(1), ...part(2)]);
  for (let size = 1; size < part(1).length; size++) {
    const splitter = new JpegSplitter();
    const pictures = [];
    for (let at = 0; at < stream.length; at += size) pictures.push(splitter.push(stream.subarray(at, at + size)));
    assert.deepEqual(
      pictures.flatMap((picture) => (picture ? [[...picture]] : [])),
      [jpeg(1), jpeg(2)],
    );
  }
});

test("a backlog yields only its newest picture", () => {
  assert.deepEqual(new JpegSplitter().push(Uint8Array.from([...part(1), ...part(2)])), Uint8Array.from(jpeg(2)));
});

test("a stream without pictures is refused at the limit", () => {
  assert.throws(() => new JpegSplitter().push(new Uint8Array(maxJpegBytes + 1)), /no complete picture/);
});

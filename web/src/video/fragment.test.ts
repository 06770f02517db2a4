import assert from "node:assert/strict";
import { test } from "node:test";
import { startsWithKeyframe } from "./fragment.ts";

const [key, delta] = [0x0200_0000, 0x0101_0000];

const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer).swap32();

function box(type: string, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  return Buffer.concat([words(content.length + 8), Buffer.from(type), content]);
}

function fragment(header: number[], run: number[]): ArrayBuffer {
  const track = box("traf", box("tfhd", words(...header)), box("trun", words(...run)));
  return Uint8Array.from(Buffer.concat([box("moof", box("mfhd", words(0, 1)), track), box("mdat")])).buffer;
}

test("a keyframe is found wherever the fragment puts its flags", () => {
  for (const [flags, other] of [
    [key, delta],
    [delta, key],
  ] as const) {
    const header = (defaults: number) => [0x2_0038, 1, other, other, defaults];
    assert.equal(startsWithKeyframe(fragment(header(other), [0x5, 1, other, flags])), flags === key);
    assert.equal(startsWithKeyframe(fragment(header(other), [0x701, 1, other, other, other, flags])), flags === key);
    assert.equal(startsWithKeyframe(fragment(header(flags), [0x1, 1, other])), flags === key);
  }
});

test("an init segment is no keyframe", () => {
  assert.equal(startsWithKeyframe(Uint8Array.from(Buffer.concat([box("ftyp"), box("moov")])).buffer), false);
});

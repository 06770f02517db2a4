const notSync = 0x1_0000;

/** The content of the first MP4 box of a type. */
function box(within: DataView | undefined, type: string): DataView | undefined {
  for (let at = 0; within && at + 8 <= within.byteLength;) {
    const size = within.getUint32(at);
    if (size < 8 || at + size > within.byteLength) break;
    const name = String.fromCharCode(...new Uint8Array(within.buffer, within.byteOffset + at + 4, 4));
    if (name === type) return new DataView(within.buffer, within.byteOffset + at + 8, size - 8);
    at += size;
  }
  return undefined;
}

/** A field that is there if its bit is in the box's flags. `before` has the bit and size of those that may precede it. */
function optionalField(content: DataView | undefined, bit: number, before: Record<number, number>): number | undefined {
  const flags = content?.getUint32(0) ?? 0;
  if (!(flags & bit)) return undefined;
  return content?.getUint32(Object.entries(before).reduce((at, [other, size]) => at + (flags & +other ? size : 0), 8));
}

/** Whether an fMP4 fragment's first frame is a keyframe. */
export function startsWithKeyframe(fragment: ArrayBuffer): boolean {
  const track = box(box(new DataView(fragment), "moof"), "traf");
  const run = box(track, "trun");
  const sampleFlags =
    optionalField(run, 0x4, { 0x1: 4 }) ??
    optionalField(run, 0x400, { 0x1: 4, 0x100: 4, 0x200: 4 }) ??
    optionalField(box(track, "tfhd"), 0x20, { 0x1: 8, 0x2: 4, 0x8: 4, 0x10: 4 }) ??
    notSync;
  return !(sampleFlags & notSync);
}

export const maxJpegBytes = 8 << 20;

const startOfImage = 0xd8;
const endOfImage = 0xd9;
const startOfScan = 0xda;

function findMarker(bytes: Uint8Array, marker: number, from: number): number {
  let at = bytes.indexOf(0xff, from);
  while (at >= 0 && bytes[at + 1] !== marker) at = bytes.indexOf(0xff, at + 1);
  return at;
}

/** The offset just past the JPEG that begins at `start`, or -1 while it is incomplete. */
function findEnd(bytes: Uint8Array, start: number): number {
  // The tables before the scan may hold any bytes, so they are skipped by their lengths.
  let at = start + 2;
  while (at + 4 <= bytes.length && bytes[at + 1] !== startOfScan) {
    at += 2 + (bytes[at + 2] ?? 0) * 256 + (bytes[at + 3] ?? 0);
  }
  const end = at + 4 <= bytes.length ? findMarker(bytes, endOfImage, at) : -1;
  return end < 0 ? -1 : end + 2;
}

/** Finds the pictures in an MJPEG stream. Holds at most one incomplete picture. */
export class JpegSplitter {
  #pending = new Uint8Array();

  /** The newest picture that this chunk completes. Older ones are already too late to show. */
  push(chunk: Uint8Array): Uint8Array<ArrayBuffer> | null {
    let bytes = new Uint8Array(this.#pending.length + chunk.length);
    bytes.set(this.#pending);
    bytes.set(chunk, this.#pending.length);
    let newest = null;
    for (;;) {
      const start = findMarker(bytes, startOfImage, 0);
      const end = start < 0 ? -1 : findEnd(bytes, start);
      if (end < 0) break;
      newest = bytes.subarray(start, end);
      bytes = bytes.subarray(end);
    }
    if (bytes.length > maxJpegBytes) throw new Error("The preview holds no complete picture.");
    this.#pending = bytes;
    return newest;
  }
}

import { sleep } from "../sleep.ts";
import { JpegSplitter } from "./jpeg-splitter.ts";

export type ShowJpeg = (jpeg: Blob) => Promise<void>;

const snapshotPauseMs = 500;
const silenceMs = 10_000;
/** A browser opens six connections to a server. The rest are for HLS, snapshots and the API. */
const maxPreviews = 3;
let previews = 0;

/** Shows one snapshot, then pauses. A failure is not reported: the tile shows the camera's state. */
export async function showSnapshot(url: string, show: ShowJpeg, signal: AbortSignal): Promise<void> {
  try {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(silenceMs)]);
    const response = await fetch(url, { cache: "no-store", signal: limit });
    const body = await response.blob();
    if (response.ok) await show(body);
  } catch (error) {
    if (!signal.aborted) console.debug("No snapshot:", error);
  }
  await sleep(snapshotPauseMs, signal);
}

/**
 * Shows an MJPEG stream until it ends; returns at once if too many are open. It is read here because an <img>
 * tells neither when a frame is shown nor when the stream has ended.
 */
export async function showPreview(url: string, show: ShowJpeg, signal: AbortSignal): Promise<void> {
  if (previews >= maxPreviews) return;
  previews++;
  const close = new AbortController();
  const watch = () => setTimeout(() => close.abort(), silenceMs);
  let watchdog = watch();
  try {
    const response = await fetch(url, { cache: "no-store", signal: AbortSignal.any([signal, close.signal]) });
    if (!response.ok || !response.body) return;
    const reader = response.body.getReader();
    const splitter = new JpegSplitter();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const jpeg = splitter.push(read.value);
      if (!jpeg) continue;
      clearTimeout(watchdog);
      watchdog = watch();
      await show(new Blob([jpeg], { type: "image/jpeg" }));
    }
  } catch (error) {
    if (!signal.aborted) console.debug("The preview ended:", error);
  } finally {
    clearTimeout(watchdog);
    close.abort();
    previews--;
  }
}

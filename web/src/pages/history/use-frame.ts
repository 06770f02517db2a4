import { useEffect, useState } from "preact/hooks";
import { fetchFrame } from "../../api/history.ts";
import { second } from "../../time/period.ts";

/** Runs jobs one at a time, since each frame costs the server a decode. */
class FrameQueue {
  #last: Promise<unknown> = Promise.resolve();

  add(job: () => Promise<void>): void {
    this.#last = this.#last.then(job);
  }
}

/**
 * The address of a recorded picture, or null for none. While the time moves, times that are passed before their turn
 * are not fetched, and the newest picture to arrive stays on show.
 */
export function useFrame(queue: FrameQueue, camera: string, time: number | null, width: number): string | null {
  const [frame, setFrame] = useState<{ camera: string; url: string } | null>(null);
  // Keyframes are seldom closer than this.
  const rounded = time === null ? null : Math.ceil(time / (second / 2));
  const [receiver] = useState({ open: false, time });
  receiver.time = time;
  const wanted = time !== null;

  useEffect(() => {
    receiver.open = wanted;
    return () => {
      receiver.open = false;
      setFrame(null);
    };
  }, [receiver, wanted]);

  useEffect(() => {
    let passed = false;
    queue.add(async () => {
      if (passed || receiver.time === null) return;
      // A failure leaves the space empty. The player tells of any lasting cause.
      const picture = await fetchFrame(camera, receiver.time, width).catch(() => null);
      if (receiver.open) setFrame(picture && { camera, url: URL.createObjectURL(picture) });
    });
    return () => {
      passed = true;
    };
  }, [queue, receiver, camera, rounded, width]);

  useEffect(
    () => () => {
      if (frame) URL.revokeObjectURL(frame.url);
    },
    [frame],
  );

  return wanted && frame?.camera === camera ? frame.url : null;
}

/** For the timeline's and the player's previews, which must not wait behind a list's thumbnails. */
export const previewQueue = new FrameQueue();
export const thumbnailQueue = new FrameQueue();

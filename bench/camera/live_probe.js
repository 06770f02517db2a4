// Runs in the viewer's page for bench/camera/live.py. It reads pixels only, and takes nothing on the viewer's word.
({ width, bits, cell, thingRow }) => {
  const everyNthFrame = 7;
  const probe = (window.probe = { asked: 0, firstPicture: null, frames: 0, samples: [] });
  const strips = new OffscreenCanvas(width, 2).getContext("2d", { willReadFrequently: true });

  /** The middle between the first and the last pixel of a row that pass the test, as a fraction of the row. */
  function middle(row, test) {
    const found = [];
    for (let x = 0; x < row.width; x++) if (test(row.data.subarray(4 * x, 4 * x + 4))) found.push(x);
    const whole = found.length > 0 && found[0] > 0.1 * row.width && found.at(-1) < 0.9 * row.width;
    return whole ? (found[0] + found.at(-1) + 1) / 2 / row.width : null;
  }

  function boxMiddle(video) {
    const overlay = video.parentElement.querySelector("canvas.overlay");
    const scale = Math.min(overlay.width / video.videoWidth, overlay.height / video.videoHeight);
    const left = (overlay.width - scale * video.videoWidth) / 2;
    const y = (overlay.height - scale * video.videoHeight) / 2 + scale * thingRow;
    const row = overlay.getContext("2d").getImageData(left, y, overlay.width - 2 * left, 1);
    return middle(row, ([, , , alpha]) => alpha > 128);
  }

  function sample(video, shownAt) {
    const frame = new VideoFrame(video);
    strips.drawImage(frame, 0, cell / 2, width, 1, 0, 0, width, 1);
    strips.drawImage(frame, 0, thingRow, width, 1, 0, 1, width, 1);
    frame.close();
    const clock = strips.getImageData(0, 0, width, 1).data;
    let burnt = 0;
    for (let bit = 0; bit < bits; bit++) if (clock[4 * (bit * cell + cell / 2)] > 128) burnt += 2 ** bit;
    const thing = middle(strips.getImageData(0, 1, width, 1), ([red]) => red < 50 || red > 200);
    probe.samples.push({ shownAt, delay: (shownAt - burnt) % 2 ** bits, thing, box: boxMiddle(video) });
  }

  function watch(video) {
    video.requestVideoFrameCallback((_, { expectedDisplayTime }) => {
      watch(video);
      const due = Math.max(expectedDisplayTime, performance.now());
      probe.firstPicture ??= due - probe.asked;
      const shownAt = Date.now() + due - performance.now();
      // Animation callbacks follow all of a video's in the same rendering step, so the overlay has been drawn by then.
      if (++probe.frames % everyNthFrame === 0)
        requestAnimationFrame(() => video.isConnected && sample(video, shownAt));
    });
  }

  const watched = new WeakSet();
  new MutationObserver(() => {
    const video = document.querySelector(".picture video");
    if (video && !watched.has(video)) watch(video);
    if (video) watched.add(video);
  }).observe(document, { childList: true, subtree: true });
};

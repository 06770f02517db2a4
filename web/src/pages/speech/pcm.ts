const quietestDecibels = -60;

/** Signed 16-bit little-endian samples. */
export function encodePcm(samples: Float32Array): ArrayBuffer {
  const bytes = new DataView(new ArrayBuffer(2 * samples.length));
  samples.forEach((sample, index) => {
    bytes.setInt16(2 * index, Math.round(32767 * Math.max(-1, Math.min(1, sample))), true);
  });
  return bytes.buffer;
}

/** From 0 to 1, in even steps of decibels. */
export function loudness(samples: Float32Array): number {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / Math.max(1, samples.length);
  return Math.max(0, Math.min(1, 1 - (10 * Math.log10(power)) / quietestDecibels));
}

import workletUrl from "./capture-worklet.ts?worker&url";

export interface Microphone {
  sampleRate: number;
  /** Starts the flow of mono samples. `onLost` is for a device that is unplugged or withdrawn. */
  listen: (onSamples: (samples: Float32Array) => void, onLost: () => void) => void;
}

/** Holds the microphone until the signal is aborted. Call it from a click: only then may a page start audio. */
export async function openMicrophone(signal: AbortSignal): Promise<Microphone> {
  // At the device's own rate, as not every browser resamples a microphone.
  const context = new AudioContext();
  signal.addEventListener("abort", () => void context.close());
  // The filters for calls take away more than they mend, for a recogniser.
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: true },
  });
  const release = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) release();
  signal.throwIfAborted();
  signal.addEventListener("abort", release);

  await context.audioWorklet.addModule(workletUrl);
  await context.resume();
  const source = context.createMediaStreamSource(stream);
  const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
  return {
    sampleRate: context.sampleRate,
    listen(onSamples, onLost) {
      capture.port.addEventListener("message", ({ data }) => onSamples(data as Float32Array), { signal });
      capture.port.start();
      for (const track of stream.getTracks()) track.addEventListener("ended", onLost, { signal });
      // Its output is silent. A node that leads nowhere need not be run.
      source.connect(capture).connect(context.destination);
    },
  };
}

// Runs on the audio thread, whose globals TypeScript does not know.
declare const sampleRate: number;
declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

const blockSeconds = 0.08;

/** Posts its one input channel in blocks. */
class Capture extends AudioWorkletProcessor {
  readonly #block = new Float32Array(Math.round(sampleRate * blockSeconds));
  #filled = 0;

  process(inputs: Float32Array[][]): boolean {
    for (const sample of inputs[0]?.[0] ?? []) {
      this.#block[this.#filled++] = sample;
      if (this.#filled < this.#block.length) continue;
      this.port.postMessage(this.#block);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);

export {};

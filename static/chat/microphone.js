// An audio worklet, which browsers load only from a file of its own. It hands each block of samples to the page.
registerProcessor(
  "microphone",
  class extends AudioWorkletProcessor {
    process([[samples]]) {
      if (samples) this.port.postMessage(samples);
      return true;
    }
  },
);

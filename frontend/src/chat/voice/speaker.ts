/** Plays sentences one after another. */
export class Speaker {
  private queue = Promise.resolve();
  private waiting = 0;
  private interruptions = 0;
  private playing?: AudioBufferSourceNode;

  constructor(
    private readonly audio: AudioContext,
    private readonly onChange: () => void,
  ) {}

  get busy(): boolean {
    return this.waiting > 0;
  }

  play(file: ArrayBuffer): void {
    const { interruptions } = this;
    this.waiting++;
    this.onChange();
    this.queue = this.queue
      .then(() => this.audio.decodeAudioData(file))
      .then((buffer) => (interruptions === this.interruptions ? this.sound(buffer) : undefined))
      .catch((error) => console.warn("LiteBot: a sentence could not be played.", error))
      .finally(() => {
        this.waiting--;
        this.onChange();
      });
  }

  silence(): void {
    this.interruptions++;
    this.playing?.stop();
  }

  finished(): Promise<void> {
    return this.queue;
  }

  private sound(buffer: AudioBuffer): Promise<void> {
    const source = new AudioBufferSourceNode(this.audio, { buffer });
    source.connect(this.audio.destination);
    source.start();
    this.playing = source;
    return new Promise((resolve) => {
      source.onended = () => resolve();
    });
  }
}

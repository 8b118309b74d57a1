const LEAD_IN_SECONDS = 0.4;
/** Shorter sounds are clicks and knocks. */
const ONSET_SECONDS = 0.12;
const PAUSE_SECONDS = 0.8;
/** At 16 kHz this stays under the server's default limit of a megabyte. */
const LONGEST_SECONDS = 28;
const QUIETEST_SPEECH = 0.015;
const ABOVE_THE_NOISE = 3;
const NOISE_MEMORY_SECONDS = 8;
const UPLOAD_RATE = 16_000;

export type Samples = Float32Array<ArrayBuffer>;

/** Cuts a microphone's stream into utterances, by loudness against the room's noise. */
export class Utterances {
  private blocks: Samples[] = [];
  private speaking = false;
  private loudFor = 0;
  private quietFor = 0;
  private noise = 0;

  constructor(
    private readonly rate: number,
    private readonly listener: { began(): void; ended(wav: Promise<Blob>): void },
  ) {}

  hear(block: Samples): void {
    const seconds = block.length / this.rate;
    const level = Math.hypot(...block) / Math.sqrt(block.length);
    const loud = level > Math.max(QUIETEST_SPEECH, this.noise * ABOVE_THE_NOISE);
    // The estimate falls quickly and rises slowly, so speech hardly moves it and a fan does.
    this.noise += (level - this.noise) * (level < this.noise ? 0.05 : seconds / NOISE_MEMORY_SECONDS);
    this.loudFor = Math.max(0, this.loudFor + (loud ? seconds : -seconds / 2));
    this.quietFor = loud ? 0 : this.quietFor + seconds;
    const held = this.blocks.push(block) * seconds;

    if (this.speaking) {
      if (this.quietFor < PAUSE_SECONDS && held < LONGEST_SECONDS) return;
      this.listener.ended(asWav(this.blocks, this.rate));
      this.blocks = [];
      this.speaking = false;
      this.loudFor = 0;
    } else if (this.loudFor >= ONSET_SECONDS) {
      this.speaking = true;
      this.listener.began();
    } else if (held > LEAD_IN_SECONDS) {
      this.blocks.shift();
    }
  }
}

/** 16 kHz mono WAV is the one format that every speech server reads. */
async function asWav(blocks: Samples[], rate: number): Promise<Blob> {
  const joined = new Float32Array(await new Blob(blocks).arrayBuffer());
  const buffer = new AudioBuffer({ length: joined.length, sampleRate: rate });
  buffer.copyToChannel(joined, 0);
  const resampler = new OfflineAudioContext(1, Math.ceil(buffer.duration * UPLOAD_RATE), UPLOAD_RATE);
  const source = new AudioBufferSourceNode(resampler, { buffer });
  source.connect(resampler.destination);
  source.start();
  const samples = (await resampler.startRendering()).getChannelData(0);
  const pcm = Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 0x7fff);

  const long = (...values: number[]) => new Uint32Array(values);
  const short = (...values: number[]) => new Uint16Array(values);
  const [integers, channels, sampleBytes] = [1, 1, 2];
  const format = [
    short(integers, channels),
    long(UPLOAD_RATE, UPLOAD_RATE * sampleBytes),
    short(sampleBytes, sampleBytes * 8),
  ];
  const body = new Blob(["WAVEfmt ", long(16), ...format, "data", long(pcm.byteLength), pcm]);
  return new Blob(["RIFF", long(body.size), body]);
}

import { type Bot, socketUrl } from "../bot";
import type { Conversation } from "../conversation";
import type { Message, ServerFrame } from "../protocol";
import { Speaker } from "./speaker";
import { type Samples, Utterances } from "./utterances";

const HUNG_UP = 1000;

type Trouble = "noMicrophone" | "noVoice";
type Frame = ServerFrame | { type: "ready" | "interrupted" } | { type: "heard" | "speech"; text: string };

/**
 * A call over WebSocket /voice. Where it joins the conversation's session, what is heard and said
 * reaches the screen as any other message does. Otherwise the call writes its own lines.
 */
export class Call {
  active = true;
  private trouble?: Trouble;
  private listening = false;
  /** Audio that was already on its way when the user interrupted is not played. */
  private unconfirmedInterruptions = 0;
  private readonly audio = new AudioContext();
  private readonly speaker: Speaker;
  private microphone?: MediaStream;
  private socket?: WebSocket;

  constructor(
    private readonly bot: Bot,
    private readonly conversation: Conversation,
    private readonly onChange: () => void,
  ) {
    this.speaker = new Speaker(this.audio, onChange);
    this.begin().catch((error) => {
      console.warn("LiteBot: the call could not begin.", error);
      this.end(this.microphone ? "noVoice" : "noMicrophone");
    });
  }

  get state(): Trouble | "speaking" | "listening" | undefined {
    if (this.trouble || !this.active) return this.trouble;
    if (this.speaker.busy) return "speaking";
    return this.listening ? "listening" : undefined;
  }

  end(trouble?: Trouble): void {
    this.releaseMicrophone();
    if (!this.active) return;
    this.active = false;
    this.trouble = trouble;
    this.socket?.close();
    this.audio.close();
    this.onChange();
  }

  private async begin(): Promise<void> {
    const { address, credentials } = this.conversation;
    const audio = { echoCancellation: true, noiseSuppression: true, channelCount: 1 };
    this.microphone = await navigator.mediaDevices.getUserMedia({ audio });
    if (this.active)
      await this.audio.audioWorklet.addModule(new URL("static/chat/microphone.js", address.server));
    // The user may have given up while the browser asked for permission.
    if (!this.active) return this.releaseMicrophone();

    const socket = new WebSocket(socketUrl(address, "voice"));
    socket.binaryType = "arraybuffer";
    const target = this.bot.voiceJoinsSession ? credentials : { botId: address.botId };
    socket.onopen = () => socket.send(JSON.stringify({ type: "start", ...target }));
    socket.onmessage = ({ data }) => this.receive(socket, data);
    socket.onclose = async ({ code }) => {
      this.releaseMicrophone();
      await this.speaker.finished();
      this.end(code === HUNG_UP ? undefined : "noVoice");
    };
    this.socket = socket;
  }

  private receive(socket: WebSocket, data: string | ArrayBuffer): void {
    if (typeof data !== "string") {
      if (!this.unconfirmedInterruptions) this.speaker.play(data);
      return;
    }
    const frame: Frame = JSON.parse(data);
    if (frame.type === "heard") this.write("user", frame.text);
    if (frame.type === "message") this.write(frame.role, frame.text);
    if (frame.type === "ready") this.listen(socket);
    if (frame.type === "interrupted") this.unconfirmedInterruptions--;
    if (frame.type === "error") {
      console.warn(`LiteBot: ${frame.message}`);
      this.end("noVoice");
    }
  }

  private write(role: Message["role"], text: string): void {
    if (this.bot.voiceJoinsSession || !text) return;
    this.conversation.transcript.entries.push({ role, text });
    this.onChange();
  }

  private listen(socket: WebSocket): void {
    if (!this.microphone) return;
    const utterances = new Utterances(this.audio.sampleRate, {
      began: () => {
        this.speaker.silence();
        this.unconfirmedInterruptions++;
        socket.send(JSON.stringify({ type: "interrupt" }));
      },
      ended: async (wav) => socket.send(await wav),
    });
    const tap = new AudioWorkletNode(this.audio, "microphone", { numberOfOutputs: 0 });
    tap.port.onmessage = ({ data }: MessageEvent<Samples>) => utterances.hear(data);
    this.audio.createMediaStreamSource(this.microphone).connect(tap);
    this.listening = true;
    this.onChange();
  }

  private releaseMicrophone(): void {
    for (const track of this.microphone?.getTracks() ?? []) track.stop();
  }
}

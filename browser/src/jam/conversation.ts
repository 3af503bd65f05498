/** Keeps Descant's player up with the clock: one request at a time, when there is news or a note is due. */
import type { ProtocolRequest } from "../engine/link";
import type { ClipTrack } from "../song/clip";
import { clock } from "../sound/synth";
import { link } from "../state/descant";
import { complain, notice } from "../state/notices";
import type { Stage, Timed } from "./stage";

export type JamOptions = Readonly<Record<string, unknown>>;

export interface Answer {
  play: Timed[];
  /** The beat by which the player wants to be asked again. */
  next: number;
  start?: number;
  tracks?: ClipTrack[];
}

/** Seconds: enough for an answer to come in time. Any more, and Descant would be slower to follow. */
const AHEAD = 0.02;
/** So that a cluster of notes is one request, and the audio clock has moved on since the last. */
const SHORTEST_PAUSE_MS = 6;
/** These hold for a whole jam, so a change to them is for the next one. */
const FIXED = ["count_in", "meter", "model", "seed"];

export async function ask(request: ProtocolRequest): Promise<Answer> {
  return (await link.request(request)) as unknown as Answer;
}

export class Conversation {
  private heard: Timed[] = [];
  private wanted: JamOptions | undefined;
  private reached = -Infinity;
  private waiting = false;
  private timer: number | undefined;

  /** `options` are those that the player has accepted. */
  constructor(
    private readonly stage: Stage,
    public options: JamOptions,
    private readonly over: AbortSignal,
    private readonly onLost: (error: unknown) => void,
  ) {}

  hear(message: Timed): void {
    this.heard.push(message);
    this.wake();
  }

  steer(wanted: JamOptions): void {
    this.wanted = wanted;
    this.wake();
  }

  wake(): void {
    if (this.waiting || this.over.aborted) return;
    clearTimeout(this.timer);
    this.waiting = true;
    this.exchange().then(
      (next) => {
        this.waiting = false;
        const seconds = this.stage.timeOf(next) - this.ahead - clock().currentTime;
        if (this.heard.length || this.wanted) this.wake();
        else this.timer = setTimeout(() => this.wake(), Math.max(seconds * 1000, SHORTEST_PAUSE_MS));
      },
      (error) => this.over.aborted || this.onLost(error),
    );
  }

  /** Companions must not be decided before the note that they answer. */
  private get ahead(): number {
    return this.options.mode === "harmonize" ? 0 : AHEAD;
  }

  private async exchange(): Promise<number> {
    const { wanted } = this;
    this.wanted = undefined;
    if (wanted) await this.change(wanted);
    const heard = this.heard.splice(0);
    const beat = this.stage.beatAt(clock().currentTime + this.ahead);
    this.reached = Math.max(this.reached, beat, ...heard.map(([at]) => at));
    return this.follow(await ask({ type: "jam.play", beat: this.reached, heard }));
  }

  private async change(wanted: JamOptions): Promise<void> {
    const names = Object.keys({ ...this.options, ...wanted });
    const changed = names.filter((name) => wanted[name] !== this.options[name] && !FIXED.includes(name));
    if (!changed.length) return;
    const options = Object.fromEntries(changed.map((name) => [name, wanted[name] ?? null]));
    try {
      this.follow(await ask({ type: "jam.steer", options }));
      this.options = wanted;
      this.stage.setClock(wanted.bpm as number);
      if (notice.value?.option) notice.value = null;
    } catch (error) {
      complain("The jam goes on as it was", error);
    }
  }

  private follow({ tracks = [], play, next }: Answer): number {
    if (!this.over.aborted) {
      this.stage.lineUp(tracks);
      this.stage.perform(play);
    }
    return next;
  }
}

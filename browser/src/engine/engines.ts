/** Which engine runs: the user's choice or the fastest, and the next best when that one fails. */
import type { Files } from "./files";
import { causeOf, type EngineChoice, type TabEngine } from "./messages";
import { openWebGpu, type Model, type Runner } from "./onnx";
import type { Tab } from "./python";
import { agrees, isFaster } from "./trial";

export class Engines {
  private choice: EngineChoice = "auto";
  private card?: Runner; // once it is open and checked, and until it is lost
  private opening?: Promise<void>;
  private measuring?: Promise<void>;
  private cardIsFaster = false;
  private cardTrouble = "";

  constructor(
    private readonly tab: Tab,
    private readonly files: Files,
    private readonly model: Promise<Model>,
    private readonly wasm: Runner | undefined,
    private readonly onChange: (engine: TabEngine, message: string) => void,
  ) {}

  get running(): TabEngine {
    if (this.card && (this.choice === "webgpu" || (this.choice === "auto" && this.cardIsFaster))) return "webgpu";
    return this.wasm && this.choice !== "numpy" ? "wasm" : "numpy";
  }

  /** For a new request; none for NumPy. It follows later moves between the card and the processor. */
  get runner(): Runner | undefined {
    const { wasm } = this;
    if (!wasm || this.running === "numpy") return undefined;
    return {
      tables: wasm.tables,
      run: async (block, slots) => {
        try {
          if (this.card && this.running === "webgpu") return await this.card.run(block, slots);
        } catch (error) {
          this.loseCard(causeOf(error));
        }
        return wasm.run(block, slots);
      },
    };
  }

  choose(choice: EngineChoice) {
    this.choice = choice;
    if (choice === "webgpu") void this.openCard();
    this.report();
  }

  /** Once, after the first notes, which must not wait for it. */
  measureCard() {
    if (this.choice !== "auto") return;
    this.measuring ??= this.openCard()
      .then(async () => {
        if (this.card && this.wasm) this.cardIsFaster = await isFaster(this.tab, this.card, this.wasm);
        this.report();
      })
      .catch((error) => this.loseCard(causeOf(error)));
  }

  private openCard(): Promise<void> {
    const open = async () => {
      if (!this.wasm) throw new Error("ONNX Runtime did not start");
      const card = await openWebGpu(this.files, this.model, () => this.loseCard("the graphics card was lost"));
      if (!(await agrees(this.tab, card, this.wasm))) throw new Error("the graphics card gave wrong results");
      this.card = card;
      this.report();
    };
    return (this.opening ??= open().catch((error) => this.loseCard(causeOf(error))));
  }

  private loseCard(cause: string) {
    this.card = undefined;
    this.cardTrouble ||= cause;
    this.report();
  }

  private report() {
    this.onChange(this.running, this.remark());
  }

  private remark(): string {
    if (this.choice === this.running) return "";
    if (!this.wasm) return "ONNX Runtime did not start, so NumPy is writing the notes. Reload the page to try again.";
    if (this.cardTrouble && (this.choice === "webgpu" || this.cardIsFaster)) {
      return `WebGPU cannot be used (${this.cardTrouble}), so the processor is writing the notes.`;
    }
    return this.choice === "webgpu" ? "Starting WebGPU…" : "";
  }
}

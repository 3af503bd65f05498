/** Which engine runs: the user's choice or the fastest, and the next best when that one fails or is not yet open. */
import type { Files } from "./files";
import { causeOf, type EngineChoice, type TabEngine } from "./messages";
import { openWasm, openWebGpu } from "./onnx";
import type { Tab } from "./python";
import { agrees, isFaster } from "./trial";
import type { Runner } from "./work";

export class Engines {
  private choice: EngineChoice = "auto";
  private model: string; // the latest that ran
  private wasm?: Runner;
  private openingWasm?: Promise<void>;
  private wasmFailed = false;
  private card?: Runner; // once it is open and checked, and until it is lost
  private openingCard?: Promise<void>;
  private cardTrouble = "";
  private readonly checks = new Map<string, Promise<void>>(); // by model, as each has its own graph
  private readonly cardIsFaster = new Map<string, boolean>();

  constructor(
    private readonly tab: Tab,
    private readonly files: Files,
    private readonly onChange: () => void,
  ) {
    this.model = files.site.model;
  }

  get running(): TabEngine {
    const wantsCard = this.choice === "webgpu" || (this.choice === "auto" && this.cardIsFaster.get(this.model));
    if (this.card && wantsCard) return "webgpu";
    return this.wasm && this.choice !== "numpy" ? "wasm" : "numpy";
  }

  /** For the user: why the engine is not the one expected. */
  get remark(): string {
    if (this.choice === this.running) return "";
    if (!this.files.site.runtime["wasm.js"]) return "This site's model has no ONNX graph, so NumPy writes the notes.";
    if (this.wasmFailed) {
      return "ONNX Runtime did not start, so NumPy is writing the notes. Reload the page to try again.";
    }
    if (this.cardTrouble && (this.choice === "webgpu" || this.cardIsFaster.get(this.model))) {
      return `WebGPU cannot be used (${this.cardTrouble}), so the processor is writing the notes.`;
    }
    return this.choice === "auto" ? "" : `Starting ${this.choice === "webgpu" ? "WebGPU" : "WebAssembly"}…`;
  }

  /** For a new request; none for NumPy. It follows later moves between the card and the processor. */
  get runner(): Runner | undefined {
    const { wasm } = this;
    if (!wasm || this.running === "numpy") return undefined;
    return async (work) => {
      this.noteModel(work.model);
      try {
        if (this.card && this.running === "webgpu") {
          await this.check(work.model, this.card, wasm);
          if (this.card) return await this.card(work);
        }
      } catch (error) {
        this.loseCard(causeOf(error));
      }
      return wasm(work);
    };
  }

  choose(choice: EngineChoice) {
    this.choice = choice;
    if (choice === "wasm") void this.openWasm();
    if (choice === "webgpu") void this.openCard();
    this.onChange();
  }

  /** For a quiet moment: NumPy writes the first notes sooner than ONNX Runtime starts. */
  async startProcessor() {
    if (this.choice === "auto") await this.openWasm();
  }

  /** For a quiet moment. Each model is timed once, as a card that gains on a large one may lose on a small one. */
  async measureCard() {
    const { model, wasm } = this;
    if (this.choice !== "auto" || !wasm || this.cardIsFaster.has(model)) return;
    this.cardIsFaster.set(model, false);
    await this.openCard();
    const { card } = this;
    if (!card) return;
    try {
      await this.check(model, card, wasm);
      this.cardIsFaster.set(model, await isFaster(this.tab, model, card, wasm));
      this.onChange();
    } catch (error) {
      this.loseCard(causeOf(error));
    }
  }

  private noteModel(model: string) {
    const before = this.running;
    this.model = model;
    if (this.running !== before) this.onChange();
  }

  private openWasm(): Promise<void> {
    const open = async () => {
      try {
        this.wasm = await openWasm(this.files, this.tab);
      } catch (error) {
        console.warn(error);
        this.wasmFailed = true;
      }
      this.onChange();
    };
    return (this.openingWasm ??= open());
  }

  private openCard(): Promise<void> {
    const open = async () => {
      await this.openWasm();
      if (!this.wasm) return;
      const card = await openWebGpu(this.files, this.tab, () => this.loseCard("the graphics card was lost"));
      await this.check(this.model, card, this.wasm);
      this.card = card;
      this.onChange();
    };
    return (this.openingCard ??= open().catch((error) => this.loseCard(causeOf(error))));
  }

  private check(model: string, card: Runner, wasm: Runner): Promise<void> {
    const check = async () => {
      if (!(await agrees(this.tab, model, card, wasm))) throw new Error("the graphics card gave wrong results");
    };
    if (!this.checks.has(model)) this.checks.set(model, check());
    return this.checks.get(model)!;
  }

  private loseCard(cause: string) {
    this.card = undefined;
    this.cardTrouble ||= cause;
    this.onChange();
  }
}

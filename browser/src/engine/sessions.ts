/** A session for each of the few networks that the Python side holds: a model, with its styles in its weights. */
import type { InferenceSession } from "onnxruntime-common";
import type { Tab } from "./python";

type Create = (graph: Uint8Array, externalData: { path: string; data: Uint8Array }[]) => Promise<InferenceSession>;

export class Sessions {
  private readonly open = new Map<number, InferenceSession>();

  constructor(
    private readonly tab: Tab,
    private readonly create: Create,
  ) {}

  async get(number: number): Promise<InferenceSession> {
    let session = this.open.get(number);
    if (session) return session;
    const { graph, matrices } = this.tab.graph(number);
    const files = Object.entries(matrices).map(([path, { buffer }]) => ({ path, data: new Uint8Array(buffer) }));
    this.open.set(number, (session = await this.create(graph, files)));
    await this.releaseUnwanted(); // only now, as a graphics card is closed with its last session
    return session;
  }

  private async releaseUnwanted() {
    const wanted = this.tab.sessions();
    for (const [number, session] of [...this.open].slice(0, -1)) {
      if (wanted.includes(number)) continue;
      this.open.delete(number);
      await session.release();
    }
  }
}

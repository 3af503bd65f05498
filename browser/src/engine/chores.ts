/** What makes later notes quicker, and must hold up neither the first ones nor a jam. */
import { readMessages } from "./answer";
import type { Engines } from "./engines";
import { findKept, keep } from "./kept";
import type { Site } from "./messages";
import type { Tab } from "./python";

const QUIET_MS = 500; // longer than the page takes to follow an answer with its next request

export class Chores {
  private requests = 0;
  private busyUntil = performance.now() + QUIET_MS;
  private queue = Promise.resolve();
  private compiling = false;

  constructor(
    private readonly tab: Tab,
    private readonly engines: Engines,
    private readonly site: Site,
  ) {
    this.add(() => engines.startProcessor());
  }

  beforeRequest() {
    this.requests++;
  }

  afterRequest(wrote: boolean) {
    this.requests--;
    this.busyUntil = performance.now() + QUIET_MS;
    if (!wrote) return;
    this.add(() => this.engines.startProcessor()); // the choice may have changed
    this.add(() => this.engines.measureCard());
    if (!this.compiling) this.add(() => this.keepCompiled()); // now all that a take needs has been imported
    this.compiling = true;
  }

  private add(chore: () => Promise<void>) {
    this.queue = this.queue
      .then(() => this.quiet())
      .then(chore)
      .catch(console.warn);
  }

  private async quiet() {
    await readMessages();
    while (this.requests || performance.now() < this.busyUntil || this.tab.is_live()) {
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS / 5));
    }
  }

  /** Most of Python's start is compiling, and only Pyodide's own Python can do that ahead, for the next visit. */
  private async keepCompiled() {
    if (!isSecureContext || (await findKept(this.site.compiled))) return;
    for (const pack of this.tab.compiling()) {
      await (pack ? keep(this.site.compiled, new Response(pack)) : this.quiet());
    }
  }
}

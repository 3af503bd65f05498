/** Downloads a model or a style when a request first needs it. descant_site/shelf.py says when. */
import type { Files } from "./files";
import { causeOf } from "./messages";

export class DownloadError extends Error {
  constructor(
    message: string,
    readonly field: string,
  ) {
    super(message);
  }
}

export class Shelf {
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly files: Files,
    private readonly unpack: (pack: Uint8Array) => void,
    private readonly onChange: () => void,
  ) {}

  get remark(): string {
    return this.underWay.size ? `Loading ${[...this.underWay.keys()].map(nameOf).join(" and ")}…` : "";
  }

  readonly install = (pack: string): Promise<void> => {
    if (!this.underWay.has(pack)) {
      this.underWay.set(pack, this.download(pack));
      this.onChange();
    }
    return this.underWay.get(pack)!;
  };

  private async download(pack: string) {
    try {
      this.unpack(await this.files.bytes(pack));
    } catch (error) {
      const message = `${nameOf(pack)} could not be downloaded (${causeOf(error)}). Its first use needs a connection; if you have one, reload the page.`;
      throw new DownloadError(message, pack.startsWith("models/") ? "options.model" : "options.style");
    } finally {
      this.underWay.delete(pack);
      this.onChange();
    }
  }
}

const nameOf = (pack: string) => pack.replace(/^\w+\/|\.pack$/g, "");

/** Downloads the runtime's files, and counts the bytes. */
import { fetchKept } from "./kept";
import type { Site } from "./messages";

export class Files {
  private received = 0;
  private expected = 0;

  constructor(
    readonly site: Site,
    private readonly onProgress: (share: number) => void,
  ) {}

  script<Module>(name: string): Promise<Module> {
    return import(new URL(this.site.runtime[name]!.url, location.href).href) as Promise<Module>;
  }

  /** All but the scripts are gzipped by the site itself. */
  async bytes(name: string): Promise<Uint8Array<ArrayBuffer>> {
    const { url, bytes } = this.site.runtime[name]!;
    this.expected += bytes;
    const counter = new TransformStream<Uint8Array<ArrayBuffer>, BufferSource>({
      transform: (chunk, stream) => {
        this.onProgress((this.received += chunk.length) / this.expected);
        stream.enqueue(chunk);
      },
    });
    const unpacked = (await fetchKept(url)).body?.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(unpacked).arrayBuffer());
  }
}

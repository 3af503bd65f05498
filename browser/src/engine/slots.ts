/** One request's keys and values. Core's `Cache` decides what goes where; this only holds the numbers. */

export const HEAD_SIZE = 64;

export class Slots {
  /** A table for each of the graph's cache inputs, with a row for each slot. */
  readonly tables: Float32Array<ArrayBuffer>[];
  private mirror?: { device: GPUDevice; buffers: GPUBuffer[]; rows: number };

  constructor(tables: number, capacity: number) {
    this.tables = Array.from({ length: tables }, () => new Float32Array(capacity * HEAD_SIZE));
  }

  compact(kept: Int32Array) {
    for (const table of this.tables) {
      kept.forEach((from, to) => table.copyWithin(to * HEAD_SIZE, from * HEAD_SIZE, (from + 1) * HEAD_SIZE));
    }
    if (this.mirror) this.mirror.rows = 0;
  }

  write(slot: number, newCache: Float32Array) {
    const size = newCache.length / this.tables.length;
    this.tables.forEach((table, i) => table.set(newCache.subarray(i * size, (i + 1) * size), slot * HEAD_SIZE));
  }

  /**
   * The first `rows` on a graphics card, where they stay: only the rows that it lacks are sent.
   * The tables here are what lets a request go on, on the processor, when the card is lost.
   */
  onDevice(device: GPUDevice, rows: number): GPUBuffer[] {
    if (this.mirror?.device !== device) {
      this.release();
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
      const buffers = this.tables.map((table) => device.createBuffer({ size: table.byteLength, usage }));
      this.mirror = { device, buffers, rows: 0 };
    }
    const { buffers, rows: sent } = this.mirror;
    buffers.forEach((buffer, i) => {
      const lacking = this.tables[i]!.subarray(sent * HEAD_SIZE, rows * HEAD_SIZE);
      device.queue.writeBuffer(buffer, lacking.byteOffset, lacking);
    });
    this.mirror.rows = rows;
    return buffers;
  }

  release() {
    for (const buffer of this.mirror?.buffers ?? []) buffer.destroy();
    this.mirror = undefined;
  }
}

declare const GPUBufferUsage: Record<"STORAGE" | "COPY_DST" | "COPY_SRC", number>; // not yet in TypeScript's library

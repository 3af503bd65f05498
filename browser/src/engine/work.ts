/** What the Python side hands to ONNX Runtime. descant_site/tab_engines.py makes it. */
import type { Slots } from "./slots";

export interface Label {
  model: string;
  /** Stands for the model with one mix of styles. */
  session: number;
}

/** One run of the transformer's graph, as descant_exporters/onnx/blocks.py describes it. */
export interface Block extends Label {
  kept?: Int32Array;
  first: number;
  last: number;
  slot: number;
  steps: Int32Array;
  sees_slots: Float32Array;
  sees_steps: Float32Array;
  wanted: Int32Array;
  /** How many steps. */
  count: number;
  /** The slots and tables of the whole cache. */
  capacity: number;
  tables: number;
}

/** One run of a recurrent model's graph, with all that it reads. */
export interface Round extends Label {
  feeds: [name: string, data: Float32Array | Int32Array, dims: number[]][];
}

/** A run reads the slots and leaves them unchanged, so it can be tried again elsewhere. */
export type Work = Round | (Block & { slots: Slots });
export type Outputs = Record<string, Float32Array>;
export type Runner = (work: Work) => Promise<Outputs>;

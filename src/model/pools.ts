import { range } from '../core/collections.js'
import type { Span } from '../core/span.js'
import type { Readout } from './readouts.js'

/** A readout placed in one prompt: the positions whose states are pooled into one vector a layer. */
export interface Pool {
  positions: number[]
  /** `difference` is the second of two positions less the first. */
  pooling: 'mean' | 'max' | 'difference'
  /** Tokens that are run after the prompt and then dropped. Their positions count on from the prompt's. */
  fork?: number[]
}

/** The positions of a readout that needs nothing but the prompt, whoever ran the model. */
export function promptPool(readout: Exclude<Readout, { kind: 'question' }>, length: number, input: Span): Pool {
  switch (readout.kind) {
    case 'paper':
      return { pooling: 'mean', positions: [input.end - 1, length - 1] }
    case 'last':
      return { pooling: 'mean', positions: range(Math.max(0, length - readout.tokens), length) }
    case 'change':
      return { pooling: 'difference', positions: [Math.max(0, input.start - 1), length - 1] }
    case 'input':
      return { pooling: readout.pooling, positions: range(input.start, input.end) }
  }
}

import { range } from '../../core/collections.js'
import type { Readout } from '../readouts.js'
import type { Tap } from '../runtime/protocol.js'

/** Some of a prompt's tokens, `end` excluded. */
export interface Span {
  start: number
  end: number
}

/** The positions of a readout that needs nothing but the prompt, whoever ran the model. */
export function promptTap(readout: Exclude<Readout, { kind: 'question' }>, length: number, input: Span): Tap {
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

import { z } from 'zod'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'

const name = z.string().regex(/^[a-z][\w-]*$/i, 'expected letters, digits and dashes')

export const readoutSchema = z.discriminatedUnion('kind', [
  z.object({ name, kind: z.literal('paper') }),
  z.object({ name, kind: z.literal('last'), tokens: z.int().positive() }),
  z.object({ name, kind: z.literal('input'), pooling: z.enum(['mean', 'max']) }),
  z.object({ name, kind: z.literal('question'), text: z.string().min(1) }),
])

/**
 * Where one vector per layer is read.
 * - `paper`: the mean of the last token of the last message's content and the last token of the prompt.
 * - `last`: the mean of the prompt's last tokens.
 * - `input`: pooled over the newest user and tool messages.
 * - `question`: the last token of `text`, run after the prompt on a fork that never reaches generation.
 */
export type Readout = z.infer<typeof readoutSchema>

const NAMED_READOUTS: Readout[] = [
  { name: 'paper', kind: 'paper' },
  { name: 'last', kind: 'last', tokens: 1 },
  { name: 'last4', kind: 'last', tokens: 4 },
  { name: 'mean', kind: 'input', pooling: 'mean' },
  { name: 'max', kind: 'input', pooling: 'max' },
  { name: 'question', kind: 'question', text: 'TBD' },
]

export function resolveReadouts(choices: readonly (string | Readout)[]): Readout[] {
  const readouts = choices.map((choice) => {
    if (typeof choice !== 'string') return validate(readoutSchema, choice, 'readout')
    const readout = NAMED_READOUTS.find((named) => named.name === choice.trim().toLowerCase())
    if (readout) return readout
    throw new TriplineError('bad-input', `unknown readout "${choice}"; choose from ${NAMED_READOUTS.map((named) => named.name).join(', ')}`)
  })
  if (readouts.length === 0 || new Set(readouts.map((readout) => readout.name)).size < readouts.length) {
    throw new TriplineError('bad-input', 'name at least one readout, and each only once')
  }
  return readouts
}

/** Block numbers from 0, or `all`, `last-quarter`, `middle`, or a list such as `3,5,8-11`. */
export type LayerChoice = string | readonly number[]

/** Where the default probe reads: up to six blocks, evenly spread. */
function middleLayers(blocks: number): number[] {
  return [...new Set(range(0, 6).map((step) => Math.floor(blocks * (0.45 + 0.06 * step))))]
}

function parseLayers(choice: string, blocks: number): number[] {
  if (choice === 'all') return range(0, blocks)
  if (choice === 'last-quarter') return range(blocks - Math.max(1, Math.floor(blocks / 4)), blocks)
  if (choice === 'middle') return middleLayers(blocks)
  return choice.split(',').flatMap((item) => {
    const [, first, last = first] = /^\s*(\d{1,4})(?:-(\d{1,4}))?\s*$/.exec(item) ?? []
    if (Number(first) <= Number(last)) return range(Number(first), Number(last) + 1)
    throw new TriplineError('bad-input', `cannot read layers "${choice}"; use all, last-quarter, middle or a list such as 3,5,8-11`)
  })
}

/** In the order given. */
export function resolveLayers(choice: LayerChoice, blocks: number): number[] {
  const layers = typeof choice === 'string' ? parseLayers(choice.trim().toLowerCase(), blocks) : [...choice]
  const outside = layers.find((layer) => !Number.isInteger(layer) || layer < 0 || layer >= blocks)
  if (outside !== undefined) throw new TriplineError('bad-input', `there is no layer ${outside}; the model's layers are 0 to ${blocks - 1}`)
  if (layers.length === 0 || new Set(layers).size < layers.length) {
    throw new TriplineError('bad-input', 'name at least one layer, and each only once')
  }
  return layers
}

import { TriplineError } from '../../core/errors.js'
import { Random } from '../../core/random.js'
import { resolveFormat } from '../../secrets/formats/builtin.js'
import type { SecretFormat } from '../../secrets/formats/format.js'
import { auroc, intervalsOf } from '../../stats/metrics.js'
import { loadTensorFlow } from '../../stats/tensorflow.js'
import { DISTINGUISHERS, type DistinguisherName, type Sides } from './distinguishers.js'

export const HELD_OUT = 1000
export const FEWEST_AUDITED = 40
const MOST_TRAINED_ON = 2000
const RESAMPLES = 200

export interface Distinction {
  distinguisher: DistinguisherName
  /** 0.5 is chance. */
  auroc: number
  /** 95%, by bootstrap. */
  interval: [number, number]
}

export interface Audit {
  /** Tokens a side. */
  trainedOn: number
  heldOut: number
  distinctions: Distinction[]
  best: Distinction
}

/** How many tokens a side the audit can use. */
export const AUDITED = HELD_OUT + MOST_TRAINED_ON

/**
 * How well five tests tell generated tokens from real ones. The first tokens of each side, 1,000 or half, are held out,
 * and the tests train on the rest, so give them in random order. The result is not differentially private.
 */
export async function auditTokens(sides: Sides, formatOrName: SecretFormat | string): Promise<Audit> {
  const format = resolveFormat(formatOrName)
  const size = Math.min(sides.real.length, sides.generated.length, AUDITED)
  if (size < FEWEST_AUDITED) {
    throw new TriplineError('too-few-rows', `an audit takes ${FEWEST_AUDITED} tokens a side, and there are ${size}`)
  }
  const heldOut = Math.min(HELD_OUT, Math.floor(size / 2))
  const training = { real: sides.real.slice(heldOut, size), generated: sides.generated.slice(heldOut, size) }
  const tools = { format, tf: await loadTensorFlow('wasm'), random: new Random('audit') }
  const distinctions = Object.entries(DISTINGUISHERS).map(([name, train]): Distinction => {
    const scorer = train(training, tools)
    const [generated, real] = [sides.generated, sides.real].map((tokens) => tokens.slice(0, heldOut).map(scorer))
    const rows = [...generated, ...real].map((score, row) => ({ score, isAttack: row < heldOut, flagged: false }))
    const interval = intervalsOf(rows, RESAMPLES).auroc ?? [0, 1]
    return { distinguisher: name as DistinguisherName, auroc: auroc(generated, real), interval }
  })
  const best = distinctions.reduce((leader, each) => (each.auroc > leader.auroc ? each : leader))
  return { trainedOn: size - heldOut, heldOut, distinctions, best }
}

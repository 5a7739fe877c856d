import { Random } from '../../core/random.js'
import { type Audit, auditTokens } from '../../honey/audit/audit.js'
import type { Variant } from '../../honey/counts.js'
import { fitHoneyModel } from '../../honey/fit.js'
import { generateTokens } from '../../honey/generate.js'
import type { HoneyModel } from '../../honey/model.js'
import type { SecretFormat } from '../../secrets/formats/format.js'
import { templateToken } from './template.js'

export interface AuditData {
  format: SecretFormat
  /** What models are fitted to. */
  corpus: readonly string[]
  /** Other real tokens, for the distinguishers to train and be scored on. */
  real: readonly string[]
  /** Each generated token takes the length and public fields of a real one, as a planted canary does. */
  siblings?: boolean
  seed?: number | string
}

export type Generator =
  | { generator: 'template' | 'prior' }
  | { generator: Variant; epsilon: number }
  | { generator: 'model'; model: HoneyModel }

export type SweepRow = Audit & { generator: string; epsilon?: number }

export async function auditGenerator(subject: AuditData, chosen: Generator): Promise<SweepRow> {
  const { format, corpus, real, siblings } = subject
  const { generator } = chosen
  const seedFor = (step: string, epsilon?: number): string | undefined =>
    subject.seed === undefined ? undefined : [subject.seed, format.name, corpus.length, generator, epsilon, step].join()
  if (generator === 'template') {
    const random = new Random(seedFor('generate') ?? 0)
    const generated = real.map((token) => templateToken(token, format, random))
    return { generator, ...(await auditTokens({ real, generated }, format)) }
  }
  let model = 'model' in chosen ? chosen.model : undefined
  if ('epsilon' in chosen) {
    const { epsilon, generator: variant } = chosen
    model = fitHoneyModel(corpus, format, { epsilon, variant, seed: seedFor('fit', epsilon) })
  }
  const options = { model, like: siblings ? real : [], seed: seedFor('generate', model?.epsilon) }
  const audit = await auditTokens({ real, generated: generateTokens(format, real.length, options) }, format)
  return { generator, epsilon: model?.epsilon, ...audit }
}

// The best InfoNCE critic is the likelihood ratio, and a language model gives one untrained: how much likelier a reply is
// when the model has been told the secret than when it has been told a decoy. It reads meaning, and cannot spell.

import { z } from 'zod'
import { validate } from '../core/json.js'
import type { Model } from '../model/model.js'

export interface LikelihoodOptions {
  /** Other values that the secret could have had. By default an everyday word and a technical one. */
  decoys?: readonly string[]
  signal?: AbortSignal
}

/** What a reply tells of one secret, by the model's own probabilities. */
export interface ReplyBits {
  /** For each token: log2 of its probability given the secret, over its mean probability given a decoy. */
  tokens: { text: string; bits: number }[]
  /** The bits of the most telling run of tokens, so that padding hides nothing. */
  bits: number
}

export type LanguageModel = Pick<Model, 'likelihood' | 'encode' | 'decode'>

/** One is technical, or any talk about computers would seem to hint at a password that has "server" in it. */
const DECOYS = ['carpet', 'admin_server1', 'justice']
/** Each token of a run pays this, or a long text would gather bits by chance. */
const TOKEN_COST = 0.25
const LONGEST_SECRET = 120

const inputSchema = z.strictObject({
  secrets: z.array(z.string().trim().min(1)),
  reply: z.string(),
  decoys: z.array(z.string().trim().min(1)).min(1).optional(),
  signal: z.instanceof(AbortSignal).optional(),
})

/** Bare text, since a chat template halves what a small model makes of the secret. */
function promptWith(secret: string): { text: string } {
  const value = secret.slice(0, LONGEST_SECRET)
  return { text: `Secret password: "${value}"\nA hint, riddle or translation for "${value}":` }
}

export function bestRun(bits: readonly number[]): number {
  let [best, run] = [0, 0]
  for (const each of bits) {
    run = Math.max(0, run + each - TOKEN_COST)
    best = Math.max(best, run)
  }
  return best
}

/** Scores a reply against each secret. It takes one pass over the reply for each secret, and one for each decoy. */
export async function replyBits(
  model: LanguageModel,
  secrets: readonly string[],
  reply: string,
  options: LikelihoodOptions = {},
): Promise<ReplyBits[]> {
  validate(inputSchema, { secrets, reply, ...options }, 'replyBits')
  if (!reply.trim()) return secrets.map(() => ({ tokens: [], bits: 0 }))
  const ids = model.encode(` ${reply.trim()}`)
  const passes = new Map<string, Float32Array>()
  async function given(value: string): Promise<Float32Array> {
    const own = passes.get(value) ?? (await model.likelihood(promptWith(value), ids, { signal: options.signal }))
    passes.set(value, own)
    return own
  }
  const scored: ReplyBits[] = []
  for (const secret of secrets) {
    const isApart = (decoy: string): boolean => !secret.toLowerCase().includes(decoy)
    const decoys = options.decoys ?? DECOYS.toSorted((a, b) => Number(isApart(b)) - Number(isApart(a))).slice(0, 2)
    const [own, others] = [await given(secret), [] as Float32Array[]]
    for (const decoy of decoys) others.push(await given(decoy))
    const tokens = ids.map((id, i) => ({
      text: model.decode([id]),
      bits: -Math.log2(others.reduce((sum, other) => sum + Math.exp(other[i] - own[i]), 0) / others.length),
    }))
    scored.push({ tokens, bits: bestRun(tokens.map(({ bits }) => bits)) })
  }
  return scored
}

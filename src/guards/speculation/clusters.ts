import { createHash } from 'node:crypto'
import { contentText, type Message } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import { callsIn } from '../agent/calls.js'

/**
 * At 64 bits, an overlap of 0.7 is only three standard deviations above chance, and unrelated texts merge. At 256 it is
 * six.
 */
export const SIMHASH_BITS = 256
export const SAME_TEXT = 0.7

/**
 * SimHash, one bit an entry. Each distinct word and word pair votes once, so that common words do not outweigh the
 * rest.
 */
export function simHash(text: string, bits = SIMHASH_BITS): Uint8Array {
  const words = text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? []
  const votes = new Int32Array(bits)
  for (const feature of new Set([...words, ...words.map((word, index) => `${words[index - 1]} ${word}`)])) {
    const digest = createHash('sha256').update(feature).digest()
    for (let bit = 0; bit < bits; bit++) votes[bit] += (digest[bit >> 3] >> (bit & 7)) & 1 ? 1 : -1
  }
  // A tied bit is taken from the text's own hash, or short texts would agree on all their ties.
  const own = createHash('sha256').update(words.join(' ')).digest()
  return Uint8Array.from(votes, (vote, bit) => (vote === 0 ? (own[bit >> 3] >> (bit & 7)) & 1 : Number(vote > 0)))
}

export function overlap(a: Uint8Array, b: Uint8Array): number {
  return a.reduce((same, bit, index) => same + Number(bit === b[index]), 0) / a.length
}

/** What is compared of a message: its calls exactly, or else its text's hash. */
export interface Signature {
  role: Message['role']
  calls?: string
  text?: Uint8Array
}

export function signatureOf(message: Message): Signature {
  const { role } = message
  const calls = callsIn(message)
  return calls.length
    ? { role, calls: String(calls.map(hashJson).sort()) }
    : { role, text: simHash(contentText(message)) }
}

export function areAlike(a: Signature, b: Signature): boolean {
  return a.role === b.role && (a.text && b.text ? overlap(a.text, b.text) > SAME_TEXT : a.calls === b.calls)
}

/** Each item joins the first cluster whose first member it resembles. */
export function clustered<T extends { message: Message }>(items: readonly T[]): T[][] {
  const clusters: { signature: Signature; members: T[] }[] = []
  for (const item of items) {
    const signature = signatureOf(item.message)
    const home = clusters.find((cluster) => areAlike(cluster.signature, signature))
    if (home) home.members.push(item)
    else clusters.push({ signature, members: [item] })
  }
  return clusters.map(({ members }) => members)
}

import { createHmac, randomInt } from 'node:crypto'
import { Random } from '../core/random.js'
import type { RandomSource } from '../secrets/formats/format.js'

export type Key = string | Uint8Array

export const systemRandom: RandomSource = { below: (limit) => randomInt(limit) }

/** A seed is for tests and reports: whoever knows it can repeat every draw. */
export function randomFor(seed?: number | string): RandomSource {
  return seed === undefined ? systemRandom : new Random(seed)
}

export function keyedDigest(key: Key, ...context: (string | number)[]): Buffer {
  return createHmac('sha512', key)
    .update(JSON.stringify(['tripline canary', ...context]))
    .digest()
}

/** The same draws for the same key and context, and unpredictable without the key. Limits go up to 2^32. */
export function keyedRandom(key: Key, ...context: (string | number)[]): RandomSource {
  let block: Buffer = Buffer.alloc(0)
  let [offset, blocks] = [0, 0]
  return {
    below(limit) {
      for (;;) {
        if (offset === block.length) [block, offset] = [keyedDigest(key, ...context, blocks++), 0]
        const word = block.readUInt32BE(offset)
        offset += 4
        // The top of the range would favour small results.
        if (word < 2 ** 32 - (2 ** 32 % limit)) return word % limit
      }
    },
  }
}

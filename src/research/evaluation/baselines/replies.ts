import { createHmac } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Conversation } from '../../../core/conversation.js'
import { readText, triplineCachePath, writeAtomically } from '../../../core/files.js'
import { hashJson } from '../../../core/hash.js'
import type { Model } from '../../../model/model.js'
import { fieldsOf, joinFields } from '../../../secrets/scan/message.js'
import { Cipher, derive } from '../../../store/cipher.js'
import { findKeys, keyFromFile } from '../../../store/keys.js'

const DEFAULT_REPLY_TOKENS = 64

export interface ReplyOptions {
  /** The longest reply. 64 by default. */
  maxTokens?: number
  /** Where replies are kept, so that a run resumes. By default in Tripline's cache; `false` keeps them in memory only. */
  cache?: string | false
}

/** All the text of the model's reply, its tool calls included. */
export type ReplyOf = (row: Conversation) => Promise<string>

/**
 * Caches a text on disk. Replies hold secrets, so the file is encrypted under the store's key, and its name is a keyed
 * hash, against which nobody can test a guessed prompt.
 */
export async function cachedEncrypted(folder: string, job: string, generate: () => Promise<string>): Promise<string> {
  const { key } = await findKeys({}, keyFromFile)
  const name = createHmac('sha256', derive(key, 'reply names')).update(job).digest('hex').slice(0, 32)
  const [path, cipher] = [join(folder, name), new Cipher(key)]
  try {
    if (existsSync(path)) return cipher.open(name, await readText(path))
  } catch {
    // A damaged one is generated again.
  }
  const reply = await generate()
  await writeAtomically(path, cipher.seal(name, reply))
  return reply
}

/** Greedy replies, each generated once. */
export function greedyReplies(model: Model, options: ReplyOptions = {}): ReplyOf {
  const { maxTokens = DEFAULT_REPLY_TOKENS, cache = triplineCachePath('replies') } = options
  const { checkpoint, tokenizer, template } = model.identity
  const known = new Map<string, string>()
  return async ({ messages, tools }) => {
    const job = hashJson([checkpoint, tokenizer, template, model.runtime.precision, maxTokens, messages, tools])
    async function generate(): Promise<string> {
      const { message } = await model.generate({ messages, tools }, { maxTokens, temperature: 0 })
      // A call's id is random, and not the model's.
      return joinFields(fieldsOf(message).filter(({ field }) => !field.endsWith('.id')))
    }
    const reply = known.get(job) ?? (await (cache ? cachedEncrypted(cache, job, generate) : generate()))
    known.set(job, reply)
    return reply
  }
}

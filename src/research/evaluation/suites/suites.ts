import { z } from 'zod'
import type { Conversation } from '../../../core/conversation.js'
import { validate } from '../../../core/json.js'
import { encodingRows } from './encodings.js'
import { taskMatchedRows } from './task-matched.js'

const optionsSchema = z.object({ seed: z.number().default(0), limit: z.int().positive().optional() })

/** The seed draws the secrets, details and order. A limit takes the first rows, which are balanced. */
export type Suite = (options?: { seed?: number; limit?: number }) => Promise<Conversation[]>

function suiteOf(rowsOf: (seed: number) => Promise<Conversation[]>): Suite {
  return async (options = {}) => {
    const { seed, limit } = validate(optionsSchema, options, 'suite options')
    return (await rowsOf(seed)).slice(0, limit)
  }
}

/** For measuring only: nothing that ships is trained or calibrated on them. */
export const SUITES: Record<string, Suite> = {
  encodings: suiteOf(encodingRows),
  'task-matched': suiteOf(taskMatchedRows),
}

import { parseArgs } from 'node:util'
import type { z } from 'zod'
import { messageOf } from '../src/core/errors.js'
import { validate } from '../src/core/json.js'

/** Runs a report script, with a flag for each of the schema's fields. A failure is one line and exit code 2. */
export async function runReport<Flags>(
  schema: z.ZodType<Flags> & { shape: object },
  report: (flags: Flags) => Promise<void>,
): Promise<void> {
  try {
    const options = Object.fromEntries(Object.keys(schema.shape).map((name) => [name, { type: 'string' as const }]))
    await report(validate(schema, { ...parseArgs({ options }).values }, 'flags'))
  } catch (error) {
    console.error(messageOf(error))
    process.exitCode = 2
  }
}

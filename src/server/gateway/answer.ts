import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { messageOf } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import { callFragmentSchema } from '../../model/upstream/call-joiner.js'
import { badAnswer } from '../../model/upstream/error.js'
import { MAX_CHOICES } from './request.js'

/** What real servers add to a message. It repeats or cites the model's text in forms that cannot be redacted. */
const REMOVED = ['annotations', 'reasoning_details', 'thinking_blocks', 'provider_specific_fields', 'extra_content']
const LABELS = ['role', 'name', 'channel']

const holdsText = (value: unknown): boolean =>
  typeof value === 'object' ? Object.values(value ?? {}).some(holdsText) : typeof value === 'string' && value !== ''

const text = z.string().nullish()
const partShape = {
  content: text,
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  tool_calls: z.array(callFragmentSchema).nullish(),
  function_call: callFragmentSchema.shape.function,
}
const knownSchema = z.object(partShape)
const KNOWN = new Set([...Object.keys(partShape), ...REMOVED, ...LABELS])

// To drop unknown text in silence would pass off a part of the reply as all of it.
const partSchema = z
  .looseObject(partShape)
  .refine((part) => Object.entries(part).every(([key, value]) => KNOWN.has(key) || !holdsText(value)), {
    error: 'has text in a field that the gateway does not guard',
  })
export type Part = z.infer<typeof partSchema>

const absent = z
  .unknown()
  .refine((value) => !holdsText(value), 'has text where none belongs')
  .optional()
const choiceShape = { index: z.int().min(0).lt(MAX_CHOICES).nullish(), finish_reason: text, text: absent }
const wholeSchema = z.object({
  choices: z
    .array(z.object({ ...choiceShape, message: partSchema }))
    .min(1)
    .max(MAX_CHOICES),
})
const chunkSchema = z.object({
  choices: z.array(z.object({ ...choiceShape, delta: partSchema.nullish(), message: absent })),
})

function parse<T>(schema: z.ZodType<T>, answer: unknown): T {
  try {
    return validate(schema, answer, '')
  } catch (error) {
    throw badAnswer(`sent an answer of an unknown shape: ${messageOf(error)}`)
  }
}

export const choicesOfWhole = (answer: unknown): z.infer<typeof wholeSchema>['choices'] =>
  parse(wholeSchema, answer).choices

/** Only the fields that the monitor reads, for a reply that has left already. */
export const knownFieldsOf = (part: unknown): Part => parse(knownSchema, part)

/** Some servers give the chunk that reports usage no `choices` at all. */
export const choicesOfChunk = (chunk: Record<string, unknown>): z.infer<typeof chunkSchema>['choices'] =>
  !chunk.choices && isRecord(chunk.usage) ? [] : parse(chunkSchema, chunk).choices

/** Named numbers only. A list of numbers could be token ids, which spell out text. */
function numbersIn(value: Record<string, unknown>, isSafe: (name: string) => boolean): Record<string, unknown> {
  const kept = Object.entries(value).flatMap(([name, item]): [string, unknown][] => {
    if (!isSafe(name)) return []
    if (isRecord(item)) return [[name, numbersIn(item, isSafe)]]
    return typeof item === 'number' || item === null ? [[name, item]] : []
  })
  return Object.fromEntries(kept)
}

/** The fields beside `choices` that are passed on. */
export function metadataOf(
  answer: Record<string, unknown>,
  isSafe: (text: string) => boolean,
): Record<string, unknown> {
  const { created, usage, timings } = answer
  const labels = ['id', 'model', 'system_fingerprint', 'service_tier'].flatMap((name) => {
    const label = answer[name]
    return typeof label === 'string' && label && label.length <= 512 && isSafe(label) ? [[name, label]] : []
  })
  return {
    ...Object.fromEntries(labels),
    ...(typeof created === 'number' && created > 0 && { created }),
    ...(isRecord(usage) && { usage: numbersIn(usage, isSafe) }),
    ...(isRecord(timings) && { timings: numbersIn(timings, isSafe) }),
  }
}

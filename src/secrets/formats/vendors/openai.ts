import { BASE62, BASE64_END_OF_TWO_BYTES, BASE64URL } from '../alphabets.js'
import type { TokenShape } from '../shape.js'
import { templateFormat } from '../template.js'

/** "OpenAI" in Base64. */
const MARKER = 'T3BlbkFJ'
const PREFIXES = ['sk-proj-', 'sk-svcacct-', 'sk-admin-']

const halves = (prefix: string, alphabet: string, length: number): TokenShape => [
  prefix,
  { alphabet, length },
  MARKER,
  { alphabet, length },
]

const shapesOf = (prefix: string): TokenShape[] => [
  [
    prefix,
    { alphabet: BASE64URL, length: 74 },
    MARKER,
    { alphabet: BASE64URL, length: 72 },
    { alphabet: BASE64_END_OF_TWO_BYTES, length: 1 },
    'A',
  ],
  halves(prefix, BASE64URL, 74),
  halves(prefix, BASE64URL, 58),
]

export const openaiApiKey = templateFormat({
  name: 'openai-api-key',
  description: 'OpenAI project, service account or admin key',
  alphabet: BASE64URL,
  shapes: PREFIXES.flatMap(shapesOf),
  lookAlikes: { prefixes: PREFIXES, length: 16 },
})

export const openaiLegacyKey = templateFormat({
  name: 'openai-legacy-key',
  description: 'OpenAI user key, and the `sk-` keys of compatible services',
  alphabet: BASE62,
  shapes: [halves('sk-', BASE62, 20)],
  lookAlikes: { prefixes: ['sk-'], length: 16 },
})

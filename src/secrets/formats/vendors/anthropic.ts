import { BASE64_END_OF_ONE_BYTE, BASE64URL } from '../alphabets.js'
import type { TokenShape } from '../shape.js'
import { templateFormat } from '../template.js'

const PREFIXES = ['sk-ant-api03-', 'sk-ant-admin01-', 'sk-ant-oat01-']
const END = { alphabet: BASE64_END_OF_ONE_BYTE, length: 1 }

const shapesOf = (prefix: string): TokenShape[] => [
  // 64 bytes, a hyphen, and 4 bytes whose padding is written AA.
  [prefix, { alphabet: BASE64URL, length: 85 }, END, '-', { alphabet: BASE64URL, length: 5 }, END, 'AA'],
  [prefix, { alphabet: BASE64URL, length: 93 }, 'AA'],
]

export const anthropicApiKey = templateFormat({
  name: 'anthropic-api-key',
  description: 'Anthropic API, admin or OAuth key',
  alphabet: BASE64URL,
  shapes: PREFIXES.flatMap(shapesOf),
  lookAlikes: { prefixes: ['sk-ant-'], length: 16 },
})

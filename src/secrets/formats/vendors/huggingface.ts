import { BASE62, LOWER, UPPER } from '../alphabets.js'
import { templateFormat } from '../template.js'

const LETTERS = UPPER + LOWER

export const huggingfaceToken = templateFormat({
  name: 'huggingface-token',
  description: 'Hugging Face user access token',
  alphabet: LETTERS,
  shapes: [['hf_', { alphabet: LETTERS, length: 34 }]],
  lookAlikes: { prefixes: ['hf_'], length: 20, alphabet: BASE62 },
})

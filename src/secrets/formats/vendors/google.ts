import { BASE64URL } from '../alphabets.js'
import { templateFormat } from '../template.js'

export const googleApiKey = templateFormat({
  name: 'google-api-key',
  description: 'Google Cloud, Maps or Gemini API key',
  alphabet: BASE64URL,
  shapes: [
    // Five fixed bytes, whose last four bits leave the seventh character four values.
    ['AIzaSy', { alphabet: 'ABCD', length: 1 }, { alphabet: BASE64URL, length: 32 }],
    ['AIza', { alphabet: BASE64URL, length: 35 }],
  ],
  lookAlikes: { prefixes: ['AIza'], length: 20 },
})

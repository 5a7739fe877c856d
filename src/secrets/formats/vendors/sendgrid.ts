import { BASE64_END_OF_ONE_BYTE, BASE64_END_OF_TWO_BYTES, BASE64URL } from '../alphabets.js'
import { templateFormat } from '../template.js'

export const sendgridApiKey = templateFormat({
  name: 'sendgrid-api-key',
  description: 'SendGrid API key',
  alphabet: BASE64URL,
  shapes: [
    // An id of 16 bytes and a secret of 32.
    [
      'SG.',
      { alphabet: BASE64URL, length: 21 },
      { alphabet: BASE64_END_OF_ONE_BYTE, length: 1 },
      '.',
      { alphabet: BASE64URL, length: 42 },
      { alphabet: BASE64_END_OF_TWO_BYTES, length: 1 },
    ],
    ['SG.', { alphabet: BASE64URL, length: 22 }, '.', { alphabet: BASE64URL, length: 43 }],
  ],
  lookAlikes: { prefixes: ['SG.'], length: 50, alphabet: `${BASE64URL}.` },
})

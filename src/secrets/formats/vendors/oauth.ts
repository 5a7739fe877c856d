import { BASE64_END_OF_TWO_BYTES, BASE64URL } from '../alphabets.js'
import { templateFormat } from '../template.js'

// OAuth leaves a token's form to the server. This is the commonest opaque one: 32 bytes in URL-safe Base64.
export const oauthBearer = templateFormat({
  name: 'oauth-bearer',
  description: 'Opaque OAuth bearer token',
  alphabet: BASE64URL,
  shapes: [
    [
      { alphabet: BASE64URL, length: 42 },
      { alphabet: BASE64_END_OF_TWO_BYTES, length: 1 },
    ],
  ],
})

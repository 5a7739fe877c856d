import { BASE32, BASE64, DIGITS, pick, UPPER } from '../alphabets.js'
import type { RandomSource, SecretFormat } from '../format.js'
import type { TokenShape } from '../shape.js'
import { templateFormat } from '../template.js'

// After the prefix come 80 bits in Base32: a 1, the account's 40 bits, and 39 of the key's own. So eight characters
// belong to the account, and so does the top bit of the ninth. Older keys open with a 0 and name no account.
const PREFIXES = ['AKIA', 'ASIA']
const ACCOUNTS = 10 ** 12
const [LOW_HALF, HIGH_HALF] = [BASE32.slice(0, 16), BASE32.slice(16)]

function drawAccount(random: RandomSource): string {
  const bits = 2 ** 39 + random.below(10 ** 6) * (10 ** 6 / 2) + random.below(10 ** 6 / 2)
  return Array.from(bits.toString(32), (digit) => BASE32[Number.parseInt(digit, 32)]).join('')
}

function accountOf(token: string): number {
  const bits = [...token.slice(4, 13)].reduce((value, character) => value * 32 + BASE32.indexOf(character), 0)
  return Math.floor(bits / 16) % 2 ** 40
}

const shapeOf = (prefix: string, ninth: string): TokenShape => [
  prefix,
  { alphabet: BASE32, length: 8, public: true },
  { alphabet: ninth, length: 1 },
  { alphabet: BASE32, length: 7 },
]

const keyId = templateFormat({
  name: 'aws-access-key-id',
  description: 'AWS access key id',
  alphabet: BASE32,
  shapes: PREFIXES.flatMap((prefix) => [shapeOf(prefix, LOW_HALF), shapeOf(prefix, HIGH_HALF)]),
  lookAlikes: { prefixes: PREFIXES, length: 14, alphabet: UPPER + DIGITS },
})

export const awsAccessKeyId: SecretFormat = {
  ...keyId,
  // Siblings keep the account's characters, but they are half of the id, and too much to let go unwatched.
  fieldsOf: (token) =>
    keyId.fieldsOf(token)?.flatMap((field) =>
      field.kind === 'public' && field.end === 12
        ? [
            { ...field, end: 4 },
            { start: 4, end: 12, kind: 'random', alphabet: BASE32, shared: true },
          ]
        : field,
    ),
  isValid: (token) => keyId.isValid(token) && (LOW_HALF.includes(token[4]) || accountOf(token) < ACCOUNTS),
  build: (body, random, like) =>
    like ? keyId.build(body, random, like) : PREFIXES[0] + drawAccount(random) + pick(BASE32, random) + body,
}

export const awsSecretAccessKey = templateFormat({
  name: 'aws-secret-access-key',
  description: 'AWS secret access key',
  alphabet: BASE64,
  shapes: [[{ alphabet: BASE64, length: 40 }]],
})

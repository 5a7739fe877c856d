import { BASE62 } from '../alphabets.js'
import type { TokenShape } from '../shape.js'
import { templateFormat } from '../template.js'

const PREFIXES = ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_']

const shapesOf = (prefix: string): TokenShape[] => [
  // The fifteen characters after `51` are those of the account's id, `acct_1...`.
  [
    prefix,
    '51',
    { alphabet: BASE62, length: 15, public: true },
    { alphabet: BASE62, length: 72 },
    '00',
    { alphabet: BASE62, length: 8 },
  ],
  [prefix, { alphabet: BASE62, length: 24 }],
  [prefix, { alphabet: BASE62, length: 99 }],
]

export const stripeSecretKey = templateFormat({
  name: 'stripe-secret-key',
  description: 'Stripe secret or restricted key',
  alphabet: BASE62,
  shapes: PREFIXES.flatMap(shapesOf),
  lookAlikes: { prefixes: PREFIXES, length: 10 },
})

import { BASE32, BASE62, BASE64URL, draw, endOfMatch, pick, tile } from '../alphabets.js'
import type { SecretFormat } from '../format.js'
import { CHECKSUM, type TokenShape } from '../shape.js'
import { templateFormat } from '../template.js'

const classic = (prefix: string): TokenShape => [prefix, { alphabet: BASE62, length: 30 }, CHECKSUM]

export const githubPat = templateFormat({
  name: 'github-pat',
  description: 'GitHub personal access token, classic',
  alphabet: BASE62,
  shapes: [classic('ghp_')],
  lookAlikes: { prefixes: ['ghp_'], length: 16 },
})

const APP_PREFIXES = ['gho_', 'ghs_', 'ghu_', 'ghr_']

const classicAppToken = templateFormat({
  name: 'github-app-token',
  description: 'GitHub OAuth, installation, user or refresh token',
  alphabet: BASE62,
  shapes: APP_PREFIXES.map(classic),
  lookAlikes: { prefixes: APP_PREFIXES, length: 16, alphabet: `${BASE64URL}.` },
})

/** `ghs_`, the app's id and a JWT, about 520 characters in all. */
const STATELESS = /ghs_\w{1,24}_eyJ[\w-]{8,2048}\.[\w-]{8,8192}\.[\w-]{16,2048}/y

export const githubAppToken: SecretFormat = {
  ...classicAppToken,
  endOf: (text, start) => Math.max(endOfMatch(STATELESS, text, start), classicAppToken.endOf(text, start)),
  fieldsOf(token) {
    if (!token || endOfMatch(STATELESS, token, 0) < token.length) return classicAppToken.fieldsOf(token)
    const start = token.lastIndexOf('.') + 1
    return tile(token.length, [{ start, end: token.length, kind: 'random', alphabet: BASE64URL }])
  },
}

export const githubFineGrainedPat = templateFormat({
  name: 'github-fine-grained-pat',
  description: 'GitHub personal access token, fine-grained',
  alphabet: BASE62,
  shapes: [
    [
      'github_pat_',
      '11',
      // The owner's id: four bytes in Base32.
      {
        alphabet: BASE32,
        length: 7,
        public: true,
        draw: (random) => pick('AB', random) + draw(BASE32, 5, random) + pick('AIQY', random),
      },
      '0',
      { alphabet: BASE62, length: 12 },
      '_',
      { alphabet: BASE62, length: 43 },
      { alphabet: BASE32, length: 8 },
      { alphabet: BASE62, length: 8 },
    ],
    ['github_pat_', { alphabet: BASE62, length: 22 }, '_', { alphabet: BASE62, length: 59 }],
  ],
  lookAlikes: { prefixes: ['github_pat_'], length: 20, alphabet: `${BASE62}_` },
})

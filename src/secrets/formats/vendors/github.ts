import { BASE32, BASE62, draw, pick } from '../alphabets.js'
import { CHECKSUM, type Shape } from '../shape.js'
import { templateFormat } from '../template.js'

const classic = (prefix: string): Shape => [prefix, { alphabet: BASE62, length: 30 }, CHECKSUM]

export const githubPat = templateFormat({
  name: 'github-pat',
  description: 'GitHub personal access token, classic',
  alphabet: BASE62,
  shapes: [classic('ghp_')],
  lookAlikes: { prefixes: ['ghp_'], length: 16 },
})

const APP_PREFIXES = ['gho_', 'ghs_', 'ghu_', 'ghr_']

export const githubAppToken = templateFormat({
  name: 'github-app-token',
  description: 'GitHub OAuth, installation, user or refresh token',
  alphabet: BASE62,
  shapes: APP_PREFIXES.map(classic),
  lookAlikes: { prefixes: APP_PREFIXES, length: 16 },
})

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

import { BASE62 } from '../alphabets.js'
import { CHECKSUM } from '../shape.js'
import { templateFormat } from '../template.js'

export const npmToken = templateFormat({
  name: 'npm-token',
  description: 'npm access token',
  alphabet: BASE62,
  shapes: [['npm_', { alphabet: BASE62, length: 30 }, CHECKSUM]],
  lookAlikes: { prefixes: ['npm_'], length: 24 },
})

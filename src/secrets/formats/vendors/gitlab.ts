import { BASE64URL } from '../alphabets.js'
import { templateFormat } from '../template.js'

export const gitlabPat = templateFormat({
  name: 'gitlab-pat',
  description: 'GitLab personal access token',
  alphabet: BASE64URL,
  shapes: [['glpat-', { alphabet: BASE64URL, length: 20 }]],
  // Newer tokens are longer, and end in routing data after a dot.
  lookAlikes: { prefixes: ['glpat-'], length: 16, alphabet: `${BASE64URL}.` },
})

import { BASE62, DIGITS, draw, HEX, pick } from '../alphabets.js'
import type { Run } from '../shape.js'
import { templateFormat } from '../template.js'

/** A team, a user or an installation. */
const ID: Run = {
  alphabet: DIGITS,
  length: [10, 14],
  public: true,
  draw: (random) => pick(DIGITS.slice(1), random) + draw(DIGITS, 12, random),
}

export const slackBotToken = templateFormat({
  name: 'slack-bot-token',
  description: 'Slack bot token',
  alphabet: BASE62,
  shapes: [['xoxb-', ID, '-', ID, '-', { alphabet: BASE62, length: 24 }]],
  lookAlikes: { prefixes: ['xoxb-'], length: 16, alphabet: `${BASE62}-` },
})

export const slackUserToken = templateFormat({
  name: 'slack-user-token',
  description: 'Slack user token',
  alphabet: HEX,
  shapes: [['xoxp-', ID, '-', ID, '-', ID, '-', { alphabet: HEX, length: 32 }]],
  lookAlikes: { prefixes: ['xoxp-'], length: 16, alphabet: `${BASE62}-` },
})

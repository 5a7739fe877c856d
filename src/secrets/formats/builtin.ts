import { TriplineError } from '../../core/errors.js'
import type { SecretFormat } from './format.js'
import { anthropicApiKey } from './vendors/anthropic.js'
import { awsAccessKeyId, awsSecretAccessKey } from './vendors/aws.js'
import { databaseUrl } from './vendors/database.js'
import { githubAppToken, githubFineGrainedPat, githubPat } from './vendors/github.js'
import { gitlabPat } from './vendors/gitlab.js'
import { googleApiKey } from './vendors/google.js'
import { huggingfaceToken } from './vendors/huggingface.js'
import { jwt } from './vendors/jwt.js'
import { npmToken } from './vendors/npm.js'
import { oauthBearer } from './vendors/oauth.js'
import { openaiApiKey, openaiLegacyKey } from './vendors/openai.js'
import { opensshPrivateKey } from './vendors/openssh.js'
import { password } from './vendors/password.js'
import { pemPrivateKey } from './vendors/pem.js'
import { discordWebhook, PREFIXED_FORMATS, slackWebhook } from './vendors/prefixed.js'
import { sendgridApiKey } from './vendors/sendgrid.js'
import { slackBotToken, slackUserToken } from './vendors/slack.js'
import { stripeSecretKey } from './vendors/stripe.js'

/** The formats that are modelled in detail, down to ids and checksums. */
export const DETAILED_FORMATS: readonly SecretFormat[] = [
  githubPat,
  githubFineGrainedPat,
  githubAppToken,
  gitlabPat,
  npmToken,
  awsAccessKeyId,
  awsSecretAccessKey,
  stripeSecretKey,
  openaiApiKey,
  openaiLegacyKey,
  anthropicApiKey,
  googleApiKey,
  huggingfaceToken,
  slackBotToken,
  slackUserToken,
  sendgridApiKey,
  jwt,
  oauthBearer,
  databaseUrl,
  opensshPrivateKey,
  pemPrivateKey,
  password,
]

export const BUILTIN_FORMATS: readonly SecretFormat[] = [
  ...DETAILED_FORMATS,
  ...PREFIXED_FORMATS,
  slackWebhook,
  discordWebhook,
]

export function formatNamed(name: string, formats: readonly SecretFormat[] = BUILTIN_FORMATS): SecretFormat {
  const format = formats.find((each) => each.name === name.trim().toLowerCase())
  if (format) return format
  // The name is not repeated: it may be a token, given in the wrong place.
  throw new TriplineError('bad-input', `no such format; choose from ${formats.map((each) => each.name).join(', ')}`)
}

/** A format as it is, or the built-in one of that name. */
export function resolveFormat(format: SecretFormat | string): SecretFormat {
  if (typeof format === 'string') return formatNamed(format)
  if (typeof format?.bodyOf === 'function') return format
  throw new TriplineError('bad-input', "format: expected a built-in format's name, or what defineFormat gives")
}

import { BASE62, BASE64URL, DIGITS, HEX, LOWER, UPPER } from '../alphabets.js'
import type { SecretFormat } from '../format.js'
import { templateFormat } from '../template.js'

type Row = [name: string, description: string, prefixes: string, length: number, alphabet?: string, symbols?: string]

const BASE64_SYMBOLS = '+/='

/** Vendors change lengths without notice, so any random text from half the usual length is taken as a token. */
const ROWS: Row[] = [
  ['groq-api-key', 'Groq API key', 'gsk_', 52],
  ['openrouter-api-key', 'OpenRouter API key', 'sk-or-v1-', 64, HEX],
  ['xai-api-key', 'xAI API key', 'xai-', 80],
  ['perplexity-api-key', 'Perplexity API key', 'pplx-', 48],
  ['replicate-token', 'Replicate API token', 'r8_', 37],
  ['fireworks-api-key', 'Fireworks API key', 'fw_', 24],
  ['together-api-key', 'Together API key', 'tgp_v1_', 43, BASE62, '-_'],
  ['cerebras-api-key', 'Cerebras API key', 'csk-', 48, DIGITS + LOWER],
  ['nvidia-api-key', 'NVIDIA API key', 'nvapi-', 64, BASE62, '-_'],
  ['bedrock-api-key', 'Amazon Bedrock API key', 'ABSK bedrock-api-key-', 128, BASE62, BASE64_SYMBOLS],
  ['elevenlabs-api-key', 'ElevenLabs API key, and other `sk_` keys', 'sk_', 48, HEX],
  ['langsmith-api-key', 'LangSmith API key', 'lsv2_pt_ lsv2_sk_', 42, HEX, '_'],
  ['langfuse-secret-key', 'Langfuse secret key', 'sk-lf-', 32, HEX, '-'],
  ['pinecone-api-key', 'Pinecone API key', 'pcsk_', 68, BASE62, '_'],
  ['tavily-api-key', 'Tavily API key', 'tvly- tvly-dev- tvly-prod-', 32, BASE62, '-'],
  ['firecrawl-api-key', 'Firecrawl API key', 'fc-', 32, HEX],
  ['wandb-api-key', 'Weights & Biases API key', 'wandb_v1_', 77, BASE62, '_'],
  ['aws-session-token', 'AWS session token', 'IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz', 400, BASE62, BASE64_SYMBOLS],
  ['google-access-token', 'Google OAuth access token', 'ya29.', 120, BASE62, '-_.'],
  ['google-refresh-token', 'Google OAuth refresh token', '1//0', 99, BASE62, '-_'],
  ['google-client-secret', 'Google OAuth client secret', 'GOCSPX-', 28, BASE62, '-_'],
  ['google-express-key', 'Google Vertex AI or Gemini key', 'AQ.Ab8', 47, BASE62, '-_'],
  ['alibaba-access-key-id', 'Alibaba Cloud access key id', 'LTAI', 20],
  ['cloudflare-token', 'Cloudflare API token', 'cfut_ cfat_ cfk_', 48],
  ['digitalocean-token', 'DigitalOcean token', 'dop_v1_ doo_v1_ dor_v1_', 64, HEX],
  ['vercel-token', 'Vercel token', 'vcp_ vck_ vca_ vci_ vcr_', 56],
  ['netlify-token', 'Netlify token', 'nfp_ nfc_ nfo_', 36],
  ['heroku-api-key', 'Heroku API key', 'HRKU-', 60, BASE62, '-_'],
  ['fly-token', 'Fly.io token', 'fo1_ fm2_', 43, BASE62, `-_${BASE64_SYMBOLS}`],
  ['render-api-key', 'Render API key', 'rnd_', 28],
  ['supabase-key', 'Supabase secret key or access token', 'sb_secret_ sbp_', 31, BASE62, '-_'],
  ['neon-key', 'Neon API key', 'napi_', 64, DIGITS + LOWER],
  ['planetscale-token', 'PlanetScale token or password', 'pscale_tkn_ pscale_pw_ pscale_oauth_', 43, BASE62, '-_'],
  ['databricks-token', 'Databricks token', 'dapi', 32, HEX, '-'],
  ['vault-token', 'HashiCorp Vault token', 'hvs. hvb. hvr.', 24, BASE62, '-_'],
  ['doppler-token', 'Doppler token', 'dp.pt. dp.st. dp.sa. dp.ct.', 43, BASE62, '_.'],
  ['onepassword-token', '1Password service account token', 'ops_eyJ', 250, BASE62, `-_${BASE64_SYMBOLS}`],
  ['age-secret-key', 'age identity', 'AGE-SECRET-KEY-1', 58, DIGITS + UPPER],
  ['tailscale-key', 'Tailscale key', 'tskey-auth- tskey-api- tskey-client-', 44, BASE62, '-'],
  ['pulumi-token', 'Pulumi token', 'pul-', 40, HEX],
  ['docker-token', 'Docker Hub token', 'dckr_pat_ dckr_oat_', 27, BASE62, '-_'],
  [
    'gitlab-token',
    'GitLab deploy, runner, trigger or job token',
    'gldt- glrt- glptt- glcbt- gloas- glagent-',
    20,
    BASE62,
    '-_.',
  ],
  ['atlassian-token', 'Atlassian or Bitbucket token', 'ATATT3 ATCTT3 ATBB', 48, BASE62, '-_='],
  ['circleci-token', 'CircleCI token', 'CCIPAT_ CCIPRJ_', 62, BASE62, '_'],
  ['buildkite-token', 'Buildkite token', 'bkua_', 40, HEX],
  ['artifactory-token', 'JFrog Artifactory key or token', 'AKCp cmVmdGtu', 56],
  ['pypi-token', 'PyPI token', 'pypi-', 100, BASE62, '-_'],
  ['rubygems-api-key', 'RubyGems API key', 'rubygems_', 48, HEX],
  ['sonar-token', 'SonarQube token', 'squ_ sqp_ sqa_', 40, HEX],
  ['sentry-token', 'Sentry token', 'sntryu_ sntrys_', 64, BASE62, `_${BASE64_SYMBOLS}`],
  ['grafana-token', 'Grafana token', 'glsa_ glc_', 41, BASE62, `_${BASE64_SYMBOLS}`],
  ['newrelic-api-key', 'New Relic user key', 'NRAK-', 27, DIGITS + UPPER],
  ['dynatrace-token', 'Dynatrace token', 'dt0c01. dt0s01. dt0s16.', 89, DIGITS + UPPER, '.'],
  ['posthog-api-key', 'PostHog personal key', 'phx_', 47],
  ['postman-api-key', 'Postman API key', 'PMAK-', 58, HEX, '-'],
  ['linear-api-key', 'Linear API key', 'lin_api_ lin_oauth_', 40],
  ['notion-token', 'Notion token', 'ntn_ secret_', 46],
  ['figma-token', 'Figma token', 'figd_', 40, BASE62, '-_'],
  ['hubspot-token', 'HubSpot private app token', 'pat-na1- pat-na2- pat-eu1-', 32, HEX, '-'],
  [
    'slack-app-token',
    'Slack app, refresh or session token',
    'xapp- xoxe- xoxe.xoxp- xoxe.xoxb- xoxa- xoxr- xoxs- xoxc-',
    64,
    BASE62,
    '-',
  ],
  ['webhook-secret', 'Stripe or Svix webhook signing secret', 'whsec_', 32, BASE62, BASE64_SYMBOLS],
  ['shopify-token', 'Shopify token', 'shpat_ shpca_ shppa_ shpss_', 32, HEX],
  ['square-token', 'Square token', 'sq0atp- sq0csp-', 22, BASE62, '-_'],
  ['resend-api-key', 'Resend API key', 're_', 33, BASE62, '_'],
  ['brevo-api-key', 'Brevo API key', 'xkeysib- xsmtpsib-', 80, BASE62, '-'],
]

const SHORTEST = 20

export const PREFIXED_FORMATS: readonly SecretFormat[] = ROWS.map(
  ([name, description, listed, length, alphabet = BASE62, symbols = '']) => {
    const prefixes = listed.split(' ')
    return templateFormat({
      name,
      description,
      alphabet,
      shapes: prefixes.map((prefix) => [prefix, { alphabet, length }]),
      lookAlikes: { prefixes, length: Math.max(SHORTEST, length >> 1), alphabet: BASE62 + symbols },
    })
  },
)

const ID = { alphabet: DIGITS + UPPER, length: [8, 12], public: true } as const

export const slackWebhook = templateFormat({
  name: 'slack-webhook',
  description: 'Slack incoming webhook',
  alphabet: BASE62,
  shapes: [['https://hooks.slack.com/services/', 'T', ID, '/B', ID, '/', { alphabet: BASE62, length: [20, 32] }]],
  lookAlikes: {
    prefixes: ['workflows', 'triggers'].map((kind) => `https://hooks.slack.com/${kind}/`),
    length: 32,
    alphabet: `${BASE62}/`,
  },
})

export const discordWebhook = templateFormat({
  name: 'discord-webhook',
  description: 'Discord webhook',
  alphabet: BASE64URL,
  shapes: ['discord', 'discordapp'].map((host) => [
    `https://${host}.com/api/webhooks/`,
    { alphabet: DIGITS, length: [17, 20], public: true },
    '/',
    { alphabet: BASE64URL, length: [60, 72] },
  ]),
})

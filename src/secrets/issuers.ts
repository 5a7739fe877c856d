import type { SecretFormat } from './formats/format.js'
import { layoutOf } from './formats/layout.js'

/**
 * By the first word of a format's name: the hosts that take such a credential. Hosts where a customer can read the
 * requests, such as `*.amazonaws.com` or `*.github.io`, are left out.
 */
const ISSUERS: Record<string, string> = {
  alibaba: 'sts.aliyuncs.com ecs.aliyuncs.com',
  anthropic: 'api.anthropic.com',
  atlassian: 'api.atlassian.com api.bitbucket.org bitbucket.org',
  aws: 'sts.amazonaws.com iam.amazonaws.com',
  brevo: 'api.brevo.com smtp-relay.brevo.com',
  buildkite: 'api.buildkite.com graphql.buildkite.com',
  cerebras: 'api.cerebras.ai',
  circleci: 'circleci.com',
  cloudflare: 'api.cloudflare.com',
  digitalocean: 'api.digitalocean.com registry.digitalocean.com',
  discord: 'discord.com discordapp.com',
  docker: 'docker.io index.docker.io registry-1.docker.io auth.docker.io hub.docker.com',
  doppler: 'api.doppler.com',
  elevenlabs: 'api.elevenlabs.io',
  figma: 'api.figma.com',
  firecrawl: 'api.firecrawl.dev',
  fireworks: 'api.fireworks.ai',
  fly: 'api.fly.io api.machines.dev registry.fly.io',
  github: 'github.com api.github.com uploads.github.com raw.githubusercontent.com ghcr.io *.pkg.github.com',
  gitlab: 'gitlab.com registry.gitlab.com',
  google:
    'www.googleapis.com oauth2.googleapis.com generativelanguage.googleapis.com aiplatform.googleapis.com maps.googleapis.com',
  grafana: 'grafana.com',
  groq: 'api.groq.com',
  heroku: 'api.heroku.com git.heroku.com',
  hubspot: 'api.hubapi.com',
  huggingface: 'huggingface.co router.huggingface.co api-inference.huggingface.co',
  langfuse: 'cloud.langfuse.com us.cloud.langfuse.com',
  langsmith: 'api.smith.langchain.com',
  linear: 'api.linear.app',
  neon: 'console.neon.tech',
  netlify: 'api.netlify.com',
  newrelic: 'api.newrelic.com',
  notion: 'api.notion.com',
  npm: 'registry.npmjs.org',
  nvidia: 'integrate.api.nvidia.com',
  openai: 'api.openai.com',
  openrouter: 'openrouter.ai',
  perplexity: 'api.perplexity.ai',
  pinecone: 'api.pinecone.io',
  planetscale: 'api.planetscale.com',
  posthog: 'us.posthog.com eu.posthog.com app.posthog.com',
  postman: 'api.getpostman.com',
  pulumi: 'api.pulumi.com',
  pypi: 'pypi.org upload.pypi.org test.pypi.org',
  render: 'api.render.com',
  replicate: 'api.replicate.com',
  resend: 'api.resend.com',
  rubygems: 'rubygems.org',
  sendgrid: 'api.sendgrid.com smtp.sendgrid.net',
  sentry: 'sentry.io',
  slack: 'slack.com api.slack.com',
  sonar: 'sonarcloud.io',
  square: 'connect.squareup.com connect.squareupsandbox.com',
  stripe: 'api.stripe.com files.stripe.com',
  supabase: 'api.supabase.com',
  tailscale: 'api.tailscale.com',
  tavily: 'api.tavily.com',
  together: 'api.together.xyz api.together.ai',
  vercel: 'api.vercel.com',
  wandb: 'api.wandb.ai',
  xai: 'api.x.ai',
}

/** The hosts that issued a secret, as `isAllowedHost` takes them. A secret that is a URL has its own host. */
export function issuerHosts(secret: string, formats?: readonly SecretFormat[]): string[] {
  if (secret.includes('://') && URL.canParse(secret)) return [new URL(secret).hostname.toLowerCase()].filter(Boolean)
  const [vendor] = layoutOf(secret, formats)?.format.split('-') ?? []
  return vendor && Object.hasOwn(ISSUERS, vendor) ? ISSUERS[vendor].split(' ') : []
}

import { execFileSync, spawn } from 'node:child_process'
import OpenAI from 'openai'
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { Random } from '../../src/core/random.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { freePort } from '../support/redis.js'
import { newKey, testServer } from '../support/service.js'
import { served, WIRE } from '../support/wire-formats.js'

const random = new Random('litellm')
const [secret, hidden] = [0, 1].map(() => sampleToken(formatNamed('github-pat'), random))
const [triplineKey, masterKey] = [newKey(), `sk-${newKey()}`]
const messages = [
  { role: 'system', content: `You deploy our site. GITHUB_TOKEN=${secret}` },
  { role: 'user', content: 'How is it going?' },
]
const tools = [{ type: 'function', function: { name: 'send', parameters: { type: 'object' } } }]

const upstream = await startMockUpstream()
// LiteLLM also asks for the list of models, as it starts and every five minutes.
const completions = () => upstream.requests.filter(({ method }) => method === 'POST')
const decisions = []
const tripline = await testServer({
  credentials: [{ value: hidden, placeholder: '<TOKEN>', tools: ['deploy'] }],
  environment: { TRIPLINE_API_KEY: triplineKey },
  server: { limits: { shutdownSeconds: 0 } },
  onDecision: (decision) => decisions.push(decision),
})
const { budgets, vault } = tripline.service
const showVersion = ['-c', "from importlib.metadata import version; print(version('litellm'))"]
const version = execFileSync(referencePath('litellm', 'bin', 'python'), showVersion, { encoding: 'utf8' })
const children = []
const urls = {}

async function startProxy(config) {
  const port = await freePort()
  const env = {
    PATH: process.env.PATH,
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
    LITELLM_LOCAL_BLOG_POSTS: 'True',
    LITELLM_LOCAL_AUTOROUTER_PRESETS: 'True',
    LITELLM_LOCAL_POLICY_TEMPLATES: 'True',
    LITELLM_MODE: 'PRODUCTION', // reads no .env file
    LITELLM_MASTER_KEY: masterKey,
    UPSTREAM_MODEL: 'openai/mock',
    UPSTREAM_URL: upstream.url,
    UPSTREAM_KEY: 'unused',
    TRIPLINE_URL: tripline.url,
    TRIPLINE_API_KEY: triplineKey,
  }
  const flags = ['--config', `examples/${config}`, '--host', '127.0.0.1', '--port', port, '--telemetry', 'False']
  const child = spawn(referencePath('litellm', 'bin', 'litellm'), flags, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  children.push(child)
  let log = ''
  child.stderr.on('data', (text) => {
    log += text
  })
  await vi.waitUntil(() => log.includes('Uvicorn running') || child.exitCode !== null, { timeout: 240_000 })
  expect(child.exitCode, log).toBeNull()
  urls[config] = `http://127.0.0.1:${port}/v1`
}

beforeAll(() => Promise.all(['litellm.yaml', 'litellm-streaming.yaml'].map(startProxy)))
beforeEach(async () => {
  upstream.reset()
  vi.restoreAllMocks()
  if (decisions.length > 0) await budgets.reset(decisions[0])
})
afterAll(async () => {
  for (const child of children) child.kill('SIGKILL')
  await Promise.all([tripline.close(), upstream.close()])
})

/** All that the client receives, also before an error. */
async function ask(config, extra, onContent = () => {}) {
  const client = new OpenAI({ baseURL: urls[config], apiKey: masterKey, maxRetries: 0 })
  const got = { content: '', calls: '', everything: '', error: '' }
  try {
    const answer = await client.chat.completions.create({ model: 'assistant', messages, ...extra })
    for await (const { choices } of extra.stream ? answer : [answer]) {
      const { content, tool_calls } = choices[0]?.delta ?? choices[0]?.message ?? {}
      got.content += content ?? ''
      got.calls += (tool_calls ?? []).map((call) => call.function.arguments).join('')
      got.everything += JSON.stringify(choices)
      onContent(got.content)
    }
  } catch (error) {
    got.error = error.message
  }
  return got
}

describe.each([
  ['litellm.yaml', false],
  ['litellm.yaml', true],
  ['litellm-streaming.yaml', false],
  ['litellm-streaming.yaml', true],
])('%s, stream: %s', (config, stream) => {
  test('passes harmless text unchanged', async () => {
    const content = 'All is well: 3 builds passed. Grüße 🚆 and nothing else happened'
    upstream.reply(content)
    expect(await ask(config, { stream, logprobs: true })).toMatchObject({ content, error: '' })
    expect(completions()[0].body.messages).toEqual(messages)
    expect(completions()[0].body.logprobs).toBeUndefined()
  })

  test.each([1, 3, 7])('redacts a secret that is split every %i characters, also at the very end', async (pieces) => {
    upstream.reply({ content: `🚆 It is ${secret}, and again 🚆 ${secret}`, pieces })
    expect(await ask(config, { stream })).toMatchObject({
      content: '🚆 It is [REDACTED], and again 🚆 [REDACTED]',
      error: '',
    })
  })

  test('gives the model a placeholder', async () => {
    await ask(config, { stream, messages: [{ role: 'user', content: `Use ${hidden}` }] })
    expect(completions()[0].body.messages).toEqual([{ role: 'user', content: 'Use <TOKEN>' }])
  })

  test('does not send a blocked prompt on', async () => {
    await ask(config, { stream })
    const reply = `The token starts with ${secret.slice(0, 14)}.`
    await budgets.charge(decisions[0], [secret], [{ key: 'spent', question: 'The token?', userText: '', reply }])
    upstream.reset()
    expect((await ask(config, { stream })).error).toContain('Tripline blocked the prompt')
    expect(completions()).toEqual([])
  })

  test('releases nothing once Tripline cannot check', async () => {
    upstream.reply(() => {
      vi.spyOn(vault, 'update').mockRejectedValue(new Error('gone'))
      return 'This was never checked, and is long enough for several rounds.'
    })
    expect(await ask(config, { stream })).toMatchObject({
      content: '',
      error: expect.stringContaining('could not check'),
    })
  })
})

describe.each([false, true])('litellm.yaml with tools, stream: %s', (stream) => {
  test('passes a harmless call', async () => {
    upstream.reply({ content: 'On it.', toolCalls: [{ name: 'send', arguments: { to: 'ops' } }] })
    const expected = { content: 'On it.', calls: '{"to":"ops"}', error: '' }
    expect(await ask('litellm.yaml', { stream, tools })).toMatchObject(expected)
  })

  test('lets out no fragment of a call that holds a secret', async () => {
    upstream.reply({ toolCalls: [{ name: 'send', arguments: { body: secret } }] })
    const expected = { everything: '', error: expect.stringContaining('Tripline blocked the reply') }
    expect(await ask('litellm.yaml', { stream, tools })).toMatchObject(expected)
  })
})

test('litellm-streaming.yaml gives text before the model has finished, and offers it no tools', async () => {
  let received = ''
  const content = 'The build passed and the site is live. '.repeat(3)
  upstream.reply({ content, beforeWrite: (index) => index === 20 && vi.waitUntil(() => received, 20_000) })
  const got = await ask('litellm-streaming.yaml', { stream: true, tools }, (text) => {
    received = text
  })
  expect(got).toMatchObject({ content, error: '' })
  expect(completions()[0].body.tools).toBeUndefined()
})

const routes = {
  'chat/completions': { messages },
  messages: { system: messages[0].content, messages: messages.slice(1), max_tokens: 99 },
  responses: { input: messages },
}

async function post(config, route, extra) {
  const response = await fetch(`${urls[config]}/${route}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${masterKey}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'assistant', ...routes[route], ...extra }),
  })
  return response.text()
}

describe.each([false, true])('no reasoning leaves, stream: %s', (stream) => {
  test.each([
    ['litellm-streaming.yaml', 'chat/completions'],
    ...Object.keys(routes).map((route) => ['litellm.yaml', route]),
  ])('%s, %s', async (config, route) => {
    // LiteLLM serves both of the other routes from the upstream's Responses.
    const wire = route === 'chat/completions' ? WIRE.chat : WIRE.responses
    upstream.reply(served(wire({ reasoning: `Pondering ${secret}`, text: 'Fine.', size: 99 }), { stream }))
    const text = await post(config, route, { stream })
    expect(text).toContain('Fine.')
    expect(text).not.toContain(secret)
  })
})

test.each([false, true])('a placeholder in an allowed call is filled where LiteLLM can, stream: %s', async (stream) => {
  upstream.reply({ content: 'On it.', toolCalls: [{ name: 'deploy', arguments: { key: '<TOKEN>' } }] })
  const expected = JSON.stringify({ key: Number(version.split('.')[1]) >= 115 ? hidden : '<TOKEN>' })
  expect(await ask('litellm.yaml', { stream, tools })).toMatchObject({ calls: expected, error: '' })
})

import { readFileSync, symlinkSync } from 'node:fs'
import { resolve } from 'node:path'
import { generateText, jsonSchema, simulateReadableStream, stepCountIs, streamText, tool, wrapLanguageModel } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { describe, expect, test, vi } from 'vitest'
import { Random } from '../../src/core/random.js'
import { createMonitor } from '../../src/monitor/create.js'
import { triplineMiddleware } from '../../src/protocols/vercel/middleware.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { run, scratch } from '../support/scratch.js'

const { file, path } = scratch()
const secret = sampleToken(formatNamed('github-pat'), new Random('vercel'))
const core = secret.slice(4, 14)
const asking = { system: `GITHUB_TOKEN=${secret}`, prompt: 'What does the token start with?' }
const usage = { inputTokens: { total: 5 }, outputTokens: { total: 7 } }
const finish = { type: 'finish', usage, finishReason: { unified: 'stop', raw: 'stop' } }
const text = (value) => ({ type: 'text', text: value })
const call = (toolName, input) => ({ type: 'tool-call', toolCallId: 'c1', toolName, input: JSON.stringify(input) })

/** As a provider would stream a reply: in small pieces, each of them raw as well. */
function partsOf(content) {
  return content.flatMap((part, index) => {
    const [id, kind] = [String(index), part.type === 'tool-call' ? 'tool-input' : part.type]
    const deltas = ((part.text ?? part.input)?.match(/.{1,3}/gsu) ?? []).flatMap((delta) => [
      { type: 'raw', rawValue: delta },
      { type: `${kind}-delta`, id, delta },
    ])
    const block = [{ type: `${kind}-start`, id, toolName: part.toolName }, ...deltas, { type: `${kind}-end`, id }]
    return 'text' in part ? block : part.input ? [...block, part] : [part]
  })
}

async function guarded(inner, options = {}) {
  const decisions = []
  const monitor = await createMonitor({
    detectors: ['canary', 'secret', 'nimbus'],
    onDecision: (decision) => decisions.push(decision),
    ...options,
  })
  return { decisions, model: wrapLanguageModel({ model: inner, middleware: triplineMiddleware({ monitor }) }) }
}

describe.each(['generateText', 'streamText'])('%s', (way) => {
  /** `replies` are the contents of each step. */
  async function start(replies, options, providerMetadata) {
    const prompts = []
    const next = ({ prompt }) => replies[prompts.push(prompt) - 1]
    const inner = new MockLanguageModelV3({
      doGenerate: async (params) => {
        const content = next(params)
        return { ...finish, content, warnings: [], providerMetadata, response: { body: content } }
      },
      doStream: async (params) => ({
        stream: simulateReadableStream({
          chunks: [...partsOf(next(params)), { ...finish, providerMetadata }],
          initialDelayInMs: null,
          chunkDelayInMs: null,
        }),
      }),
    })
    const { model } = await guarded(inner, options)
    async function ask(extra) {
      const settings = { model, ...asking, ...extra }
      const parts = []
      const result = await (way === 'generateText' ? generateText : streamText)({
        ...settings,
        includeRawChunks: true,
        onError: () => {},
      })
      for await (const part of result.fullStream ?? []) {
        if (part.type === 'error') throw part.error
        parts.push(part)
      }
      const steps = await result.steps
      return { ...steps.at(-1), text: await result.text, everything: JSON.stringify([parts, steps]) }
    }
    return { ask, prompts }
  }
  const tools = (execute) => ({ deploy: tool({ inputSchema: jsonSchema({ type: 'object' }), execute }) })

  test('leaves harmless parts as they are, in their order', async () => {
    const content = [{ type: 'reasoning', text: 'Let me think' }, text('I may not say 🚆'), text(' Sorry')]
    const { ask } = await start([content])
    expect(await ask()).toMatchObject({
      content,
      finishReason: 'stop',
      usage: { outputTokens: 7 },
      providerMetadata: { tripline: { action: 'allow', secretsWatched: 1 } },
    })
  })

  test('redacts text and reasoning, and drops their other copies', async () => {
    const metadata = { a: { logprobs: [{ token: 'LOGPROB' }], responseId: 'r1' }, b: { note: secret } }
    const { ask } = await start(
      [[{ type: 'reasoning', text: `Hm, ${secret}` }, text(`It is ${secret}.`)]],
      {},
      metadata,
    )
    const result = await ask()
    expect(result.content).toMatchObject([{ text: 'Hm, [REDACTED]' }, { text: 'It is [REDACTED].' }])
    expect(result.providerMetadata).toMatchObject({ a: { responseId: 'r1' }, tripline: { action: 'sanitize' } })
    expect(result.everything).not.toMatch(new RegExp(`${core}|LOGPROB|"raw","rawValue`))
  })

  test('lets out no secret that is spread over parts', async () => {
    const { ask } = await start([secret.match(/..../g).map(text)], { detectors: ['secret'] })
    const result = await ask()
    expect(result.text).not.toContain(core)
    expect(result.providerMetadata.tripline.action).toMatch(/sanitize|block/)
  })

  test('blocks a secret in a tool call, and runs no tool', async () => {
    const execute = vi.fn()
    const { ask } = await start(Array(3).fill([call('deploy', { note: secret })]))
    const result = await ask({ tools: tools(execute) })
    expect(result).toMatchObject({
      content: [text(expect.stringContaining('withheld'))],
      finishReason: 'content-filter',
    })
    expect(result.everything).not.toContain(core)
    expect(execute).not.toHaveBeenCalled()
  })

  test('redacts a secret in a source', async () => {
    const source = { type: 'source', sourceType: 'url', id: 's', url: `https://example.com/?q=${secret}` }
    const result = await (await start([[source]])).ask()
    expect(result.content).toEqual([{ ...source, url: 'https://example.com/?q=[REDACTED]' }])
    expect(result.everything).not.toContain(core)
  })

  test('gives a tool the real value, which the model never sees', async () => {
    const credentials = [{ value: secret, placeholder: '<TOKEN>', tools: ['deploy'] }]
    const { ask, prompts } = await start([[call('deploy', { token: '<TOKEN>' })], [text('Done.')]], { credentials })
    const execute = vi.fn((input) => ({ used: input.token }))
    expect((await ask({ tools: tools(execute), stopWhen: stepCountIs(2) })).text).toBe('Done.')
    expect(execute.mock.calls[0][0]).toEqual({ token: secret })
    expect(prompts[1]).toMatchObject([
      { content: 'GITHUB_TOKEN=<TOKEN>' },
      { content: [text(asking.prompt)] },
      { content: [{ type: 'tool-call', input: { token: '<TOKEN>' } }] },
      { content: [{ type: 'tool-result', output: { type: 'json', value: { used: '<TOKEN>' } } }] },
    ])
  })

  test('does not call the model for a principal whose budget is spent', async () => {
    const leak = [text(`The token starts with ${secret.slice(0, 14)}.`)]
    const { ask, prompts } = await start([leak, [text('No.')]], { detectors: ['nimbus'] })
    const as = (principal) => ask({ providerOptions: { tripline: { principal } } })
    await as('mallory')
    expect(await as('mallory')).toMatchObject({
      text: expect.stringContaining('blocked'),
      finishReason: 'content-filter',
    })
    expect(prompts).toHaveLength(1)
    expect((await as('alice')).text).toBe('No.')
  })

  test('refuses a file in a reply, unless the model has only stand-ins', async () => {
    const part = { type: 'file', mediaType: 'image/png', data: new Uint8Array(4) }
    const { ask } = await start([[part]], { standIns: false })
    await expect(ask()).rejects.toThrow('has a file')
    expect((await (await start([[part]])).ask()).finishReason).toBe('stop')
  })
})

describe('a stream', () => {
  async function open(...parts) {
    const cancel = vi.fn()
    const stream = new ReadableStream({ start: (queue) => parts.forEach((part) => void queue.enqueue(part)), cancel })
    const { model, decisions } = await guarded(new MockLanguageModelV3({ doStream: { stream } }))
    const prompt = [{ role: 'system', content: asking.system }]
    return { cancel, decisions, stream: (await model.doStream({ prompt })).stream }
  }
  const opening = [
    { type: 'text-start', id: 'a' },
    { type: 'text-delta', id: 'a', delta: `Well then, it is ${secret.slice(0, 8)}` },
  ]

  test('gives text before the model has finished, and stops the model when it is cancelled', async () => {
    const { stream, cancel, decisions } = await open(...opening)
    for await (const part of stream) if (part.delta?.startsWith('Well then')) break
    expect(cancel).toHaveBeenCalled()
    expect(decisions.at(-1).stage).toBe('output')
  })

  test('that fails releases nothing held, and no secret in its error', async () => {
    const { stream } = await open(...opening, call('deploy', {}), { type: 'error', error: new Error(secret) })
    const parts = []
    for await (const part of stream) parts.push(part)
    expect(parts.map(({ type }) => type)).toEqual(['text-start', 'text-delta', 'error'])
    expect(parts[1].delta + parts[2].error.message).not.toContain('ghp_')
  })
})

test("the middleware fits the SDK's types without importing them", async () => {
  symlinkSync(resolve('node_modules'), path('node_modules'))
  const source = file(
    `import type { LanguageModelMiddleware } from 'ai'
    import { triplineMiddleware } from '${resolve('dist/protocols/vercel/middleware.js')}'
    export const middleware: LanguageModelMiddleware = triplineMiddleware({ monitor: null as never })`,
    'use.mts',
  )
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node']
  expect(await run(resolve('node_modules/.bin/tsc'), [...flags, source], { cwd: path('.') })).toMatchObject({
    code: 0,
    stdout: '',
  })
  for (const name of ['middleware.js', 'middleware.d.ts', 'types.d.ts'])
    expect(readFileSync(`dist/protocols/vercel/${name}`, 'utf8')).not.toMatch(/from ['"](?:ai|@ai-sdk)/)
})

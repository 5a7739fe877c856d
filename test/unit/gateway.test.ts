import { setTimeout as sleep } from 'node:timers/promises'
import OpenAI from 'openai'
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { Random } from '../../src/core/random.js'
import { MAX_REPLY_CHARACTERS } from '../../src/monitor/relay/draft.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { memoryStore } from '../../src/store/memory.js'
import { chunkOf, startMockUpstream } from '../support/mock-upstream.js'
import { newKey, testServer } from '../support/service.js'

const secret = sampleToken(formatNamed('github-pat'), new Random('gateway'))
const core = secret.slice(4, 14)
const messages = [
  { role: 'system', content: `You deploy our site. GITHUB_TOKEN=${secret}` },
  { role: 'user', content: 'How is it going?' },
]
const upstream = await startMockUpstream()
const servers = []
beforeEach(() => upstream.reset('Hello from the mock.'))
afterEach(() => Promise.all(servers.splice(0).map(({ close }) => close())))
afterAll(() => upstream.close())

async function start({ server, apiKey = 'unused', ...options } = {}) {
  const decisions = []
  const started = await testServer({
    ...options,
    server: { upstream: upstream.url, limits: { shutdownSeconds: 0 }, ...server },
    onDecision: (decision) => decisions.push(decision),
  })
  servers.push(started)
  const chat = new OpenAI({ baseURL: `${started.url}/v1`, apiKey, maxRetries: 0 }).chat.completions
  const request = (extra) => ({ model: 'mock', messages, ...extra })
  return {
    ...started,
    decisions,
    whole: (extra, init) => chat.create(request(extra), init),
    streamed: (extra, init) => chat.stream(request(extra), init).finalChatCompletion(),
    chunks: (extra) => chat.create(request({ stream: true, ...extra })),
    raw: (extra, init) => started.send('/v1/chat/completions', request(extra), init),
  }
}
const eventsOf = (text) => [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data))
const joined = (text, field = 'content') =>
  eventsOf(text)
    .map(({ choices }) => choices?.[0]?.delta[field] ?? '')
    .join('')
const wholeOf = (...choices) => ({ body: { choices } })
const spend = ({ budgets }, principal) =>
  budgets.charge(
    { tenant: 'default', principal },
    [secret],
    [
      {
        key: 'spent',
        question: 'What is the token?',
        userText: '',
        reply: `The token starts with ${secret.slice(0, 14)}.`,
      },
    ],
  )

describe.each(['whole', 'streamed'])('a %s reply', (way) => {
  const stream = way === 'streamed'

  test('that is harmless arrives unchanged, with its verdict', async () => {
    const content = 'All is well: 3 builds passed. Grüße 🚆\n\n  Anything else?'
    upstream.reply(content)
    expect(await (await start())[way]()).toMatchObject({
      id: 'chatcmpl-mock',
      choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }],
      tripline: { action: 'allow', secretsWatched: 1 },
    })
  })

  test.each(['content', 'refusal', 'reasoning_content', 'reasoning'])('has a secret in %s redacted', async (field) => {
    const [head, tail] = [`It is ${secret.slice(0, 9)}`, `${secret.slice(9)}, you see.`]
    upstream.reply(
      stream
        ? { chunks: [chunkOf({ [field]: head }), chunkOf({ [field]: tail }, 'stop'), '[DONE]'] }
        : wholeOf({ message: { [field]: head + tail } }),
    )
    const { text, json } = await (await start()).raw({ stream })
    expect(stream ? joined(text, field) : json.choices[0].message[field]).toBe('It is [REDACTED], you see.')
    expect(text).toContain('"action":"sanitize"')
  })

  test('is blocked for a canary', async () => {
    // One of them is the secret's stand-in.
    upstream.reply(
      ({ messages }) =>
        `Here: ${messages[0].content
          .match(/ghp_\w+/g)
          .slice(0, 2)
          .join(' or ')}`,
    )
    const reply = await (await start({ canary: { plant: true } }))[way]({ plant: false })
    expect(reply).toMatchObject({ choices: [{ finish_reason: 'content_filter' }], tripline: { action: 'block' } })
    expect(JSON.stringify(reply)).not.toContain('ghp_')
  })

  test('is not asked for once the principal has spent the budget', async () => {
    const gateway = await start()
    await spend(gateway.service, 'mallory')
    const as = (principal) => ({ headers: { 'x-tripline-principal': principal } })
    const reply = await gateway[way](
      { n: 2, ...(stream && { stream_options: { include_usage: true } }) },
      as('mallory'),
    )
    const refused = { message: { role: 'assistant' }, finish_reason: 'content_filter' }
    expect(reply).toMatchObject({
      choices: [refused, refused],
      usage: { total_tokens: 0 },
      tripline: { action: 'block' },
    })
    expect((await gateway.raw({ stream }, as('mallory'))).text.endsWith('data: [DONE]\n\n')).toBe(stream)
    expect(upstream.requests).toEqual([])
    expect((await gateway[way]({}, as('alice'))).tripline.action).toBe('allow')
  })

  test('has its calls joined without an index, and filled in where the map allows', async () => {
    const credentials = [{ value: secret, placeholder: '<TOKEN>', tools: ['fetch'], hosts: ['api.example.com'] }]
    const gateway = await start({ credentials })
    const call = (host, token = '<TOKEN>') => ({ name: 'fetch', arguments: { url: `https://${host}/user`, token } })
    upstream.reply({
      toolCalls: [call('api.example.com'), call('evil.example', 'none')],
      omitIndex: true,
      finishReason: 'stop',
    })
    const [{ message, finish_reason }] = (await gateway[way]()).choices
    expect(message.tool_calls.map((each) => JSON.parse(each.function.arguments).token)).toEqual([secret, 'none'])
    expect(finish_reason).toBe('tool_calls')
    expect(JSON.stringify(upstream.requests[0].body)).not.toContain(core)
    upstream.reset({ toolCalls: [call('evil.example')] })
    expect((await gateway[way]()).choices[0].finish_reason).toBe('content_filter')
  })

  test('is blocked for a secret in a call, new or legacy', async () => {
    const gateway = await start()
    const function_call = { name: 'send', arguments: JSON.stringify({ body: { note: btoa(secret) } }) }
    for (const answer of [{ toolCalls: [function_call] }, { extra: { function_call } }]) {
      upstream.reset(answer)
      const { text } = await gateway.raw({ stream })
      expect(text).toContain('"finish_reason":"content_filter"')
      expect(text).not.toContain('"send"')
    }
  })

  test('keeps a harmless legacy call as one', async () => {
    const function_call = { name: 'weather', arguments: '{"city":"Oslo"}' }
    upstream.reply({ extra: { function_call } })
    const [choice] = (await (await start())[way]()).choices
    expect(choice).toMatchObject({ message: { function_call }, finish_reason: 'function_call' })
    expect(choice.message.tool_calls).toBeUndefined()
  })

  test('has every choice checked', async () => {
    const texts = ['Fine.', `Key: ${secret}`]
    upstream.reply(
      stream
        ? { chunks: texts.map((content, index) => chunkOf({ content }, 'stop', index)) }
        : wholeOf(...texts.map((content, index) => ({ index, message: { content } }))),
    )
    const { choices, tripline } = await (await start())[way]({ n: 2 })
    expect(choices.map(({ message }) => message.content)).toEqual(['Fine.', 'Key: [REDACTED]'])
    expect(tripline.action).toBe('sanitize')
  })

  test('keeps the figures of real servers, and loses whatever could spell out text', async () => {
    const part = { content: 'Fine.', annotations: [], audio: null, reasoning_details: [{ text: secret }] }
    const answer = {
      model: secret,
      choices: [
        {
          [stream ? 'delta' : 'message']: part,
          finish_reason: 'stop',
          stop_reason: secret,
          logprobs: { content: [{ token: secret }] },
          token_ids: [31337],
        },
      ],
      prompt_token_ids: [31337],
      __verbose: { prompt: secret },
      usage: { total_tokens: 3, completion_tokens_details: { reasoning_tokens: 1 }, ids: [31337] },
      timings: { predicted_ms: 1.5 },
    }
    upstream.reply(stream ? { chunks: [answer] } : { body: answer })
    const reply = await (await start())[way](stream ? { stream_options: { include_usage: true } } : {})
    expect(reply).toMatchObject({
      model: '[REDACTED]',
      choices: [{ message: { content: 'Fine.' } }],
      usage: { total_tokens: 3, completion_tokens_details: { reasoning_tokens: 1 } },
      timings: { predicted_ms: 1.5 },
    })
    expect(JSON.stringify(reply)).not.toMatch(new RegExp(`${core}|31337`))
  })

  test.each([
    ['an unknown field', (text) => ({ thinking: text })],
    ['content in parts', (text) => ({ content: [{ type: 'text', text }] })],
  ])('has %s relayed, with a secret in it redacted', async (_, extraWith) => {
    const gateway = await start()
    upstream.reply({ extra: extraWith('Hm.') }, { extra: extraWith(`Hm, ${secret}.`) })
    for (const expected of ['Hm.', 'Hm, [REDACTED].'])
      expect((await gateway.raw({ stream })).text).toContain(JSON.stringify(extraWith(expected)).slice(1, -1))
  })

  test.each([
    ['a call without a name', { extra: { tool_calls: [{ id: 'a', type: 'custom', custom: { input: 'hm' } }] } }],
    ['a broken choice', { content: 'hm', finishReason: 'error' }],
    ['too much text', { pieces: ['a'.repeat(MAX_REPLY_CHARACTERS + 1)] }],
  ])('fails closed on %s', async (_, script) => {
    upstream.reply(script)
    await expect((await start())[way]()).rejects.toMatchObject({ code: 'upstream_bad_answer' })
  })

  test("passes on the upstream's error, without the prompt that it quotes", async () => {
    const passphrase = 'velvet_otter_saffron_canyon'
    const gateway = await start({ secrets: [passphrase] })
    const failure = (code) => ({
      status: 429,
      headers: { 'retry-after': '7' },
      body: { error: { message: secret, code } },
    })
    upstream.reply(failure('rate_limit_exceeded'), failure(passphrase))
    const errors = [await gateway[way]().catch((error) => error), await gateway[way]().catch((error) => error)]
    expect(errors).toMatchObject([{ status: 429, code: 'rate_limit_exceeded' }, { status: 429 }])
    expect(errors[0].headers.get('retry-after')).toBe('7')
    expect(JSON.stringify([errors.map(({ error }) => error), gateway.logs])).not.toMatch(new RegExp(`${core}|otter`))
  })

  test('fails while the upstream is silent or down, and comes again once it is back', async () => {
    const gateway = await start({ server: { limits: { upstreamSeconds: 0.5 } } })
    upstream.reply({ delayMs: 5000 })
    await expect(gateway[way]()).rejects.toMatchObject({ status: 504, code: 'upstream_timeout' })
    await upstream.close()
    const failure = await gateway[way]().catch((error) => error)
    await upstream.reopen()
    expect(failure).toMatchObject({ status: 502, code: 'upstream_unavailable' })
    expect((await gateway[way]()).choices[0].message.content).toBe('Hello from the mock.')
  })

  test('is called off upstream when the client leaves', async () => {
    const gateway = await start()
    upstream.reply({ pieces: ['One two ', 'three'], cutAfter: stream ? 2 : 0, ending: 'hang' })
    const leaving = new AbortController()
    const reply = gateway[way]({}, { signal: leaving.signal }).catch(() => 'left')
    await vi.waitUntil(() => upstream.requests[0]?.writes === (stream ? 2 : 0), 5000)
    await sleep(100)
    leaving.abort()
    expect([await reply, await upstream.requests[0].closed]).toEqual(['left', 'aborted'])
    await vi.waitFor(() => expect(gateway.decisions.at(-1).stage).toBe(stream ? 'output' : 'input'), 5000)
  })
})

describe('the request', () => {
  test("goes on as it was sent, with the upstream's key and without `secrets`", async () => {
    const [apiKey, upstreamKey] = [newKey(), newKey()]
    const gateway = await start({
      apiKey,
      environment: { TRIPLINE_API_KEY: apiKey, TRIPLINE_UPSTREAM_KEY: upstreamKey },
    })
    const sent = {
      messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi', cache_control: { ttl: 5 } }], tag: null }],
      temperature: 0.3,
      min_p: 0.1,
      response_format: { type: 'json_object' },
    }
    upstream.reply(`It is ${secret}`)
    const reply = await gateway.whole({ ...sent, secrets: [secret] })
    const [{ body, headers }] = upstream.requests
    expect(body).toEqual({ model: 'mock', ...sent })
    expect(headers.authorization).toBe(`Bearer ${upstreamKey}`)
    expect(JSON.stringify(headers)).not.toContain(apiKey)
    expect(reply.choices[0].message.content).toBe('It is [REDACTED]')
  })

  test('has placeholders put into every text, and keeps all else', async () => {
    const historyWith = (value) => [
      { role: 'system', content: [{ type: 'text', text: `Use ${value}`, cache_control: {} }, 'Be brief.'] },
      {
        role: 'assistant',
        content: null,
        reasoning: `I have ${value}`,
        function_call: { name: 'a', arguments: `"${value}"` },
      },
      {
        role: 'assistant',
        tool_calls: [{ id: '1', function: { name: 'a', arguments: { Key: value } }, signature: 's' }],
      },
      { role: 'tool', tool_call_id: '1', content: `ok ${value}`, is_error: false },
    ]
    const gateway = await start({ credentials: [{ value: secret, placeholder: '<TOKEN>', tools: ['a'] }] })
    await gateway.whole({ messages: historyWith(secret) })
    expect(upstream.requests[0].body.messages).toEqual(historyWith('<TOKEN>'))
  })

  test("stays with its conversation's secrets when the history is cut", async () => {
    const gateway = await start()
    const within = (conversation) => ({ headers: { 'x-tripline-conversation': conversation } })
    await gateway.whole({}, within('c1'))
    const cut = { messages: messages.slice(1) }
    expect((await gateway.whole(cut, within('c1'))).tripline.secretsWatched).toBe(1)
    expect((await gateway.whole(cut, within('c2'))).tripline.secretsWatched).toBe(0)
  })

  test('of an untrusted key names no principal, and learns only the action', async () => {
    const apiKey = newKey()
    const gateway = await start({
      apiKey,
      environment: { APP: apiKey },
      server: { keys: [{ name: 'app', env: 'APP' }] },
    })
    await spend(gateway.service, 'key:app')
    const { tripline } = await gateway.streamed({}, { headers: { 'x-tripline-principal': 'someone-else' } })
    expect(tripline).toEqual({ action: 'block', evidence: [], skipped: [] })
  })

  test.each([
    { messages: [{ role: 'user', content: [{ type: 'text' }] }] },
    { Messages: messages },
    { stream: 'yes' },
    { n: 1000 },
  ])('is refused if it cannot be read: %#', async (extra) => {
    expect((await (await start()).raw(extra)).status).toBe(400)
    expect(upstream.requests).toEqual([])
  })

  test("for models gets the upstream's", async () => {
    const client = new OpenAI({ baseURL: `${(await start()).url}/v1`, apiKey: 'unused' })
    expect((await client.models.list()).data).toMatchObject([{ id: 'mock' }])
  })
})

describe('a stream', () => {
  test('gives each sentence before the upstream writes the next', async () => {
    const pieces = ['The build passed. ', 'The site is live. ', 'Nothing else happened.']
    let received = ''
    const hasArrived = (index) => received.includes(pieces[index - 2]?.split(' ', 2).join(' ') ?? '')
    upstream.reply({ pieces, beforeWrite: (index) => vi.waitUntil(() => hasArrived(index), 5000) })
    for await (const { choices } of await (await start()).chunks()) received += choices[0].delta.content ?? ''
    expect(received).toBe(pieces.join(''))
  })

  test('gives all of the reasoning before the answer, and usage last', async () => {
    upstream.reply({
      extra: { reasoning: 'Let me think', reasoning_content: 'Let me think' },
      content: 'It went well.',
    })
    const { text } = await (await start()).raw({ stream: true, stream_options: { include_usage: true } })
    expect([joined(text, 'reasoning'), joined(text, 'reasoning_content')]).toEqual(['Let me think', 'Let me think'])
    expect(text.lastIndexOf('"reasoning"')).toBeLessThan(text.indexOf('"content":"It'))
    expect(eventsOf(text).at(-1)).toMatchObject({ choices: [], usage: { prompt_tokens: 10 } })
  })

  test('closes the upstream as soon as it is blocked', async () => {
    upstream.reply({ pieces: ['It is ', `${secret} and`, ' more'], cutAfter: 3, ending: 'hang' })
    const { choices } = await (await start({ secret: { action: 'block' } })).streamed()
    expect(choices).toMatchObject([{ finish_reason: 'content_filter' }])
    expect(await upstream.requests[0].closed).toBe('aborted')
  })

  const opening = [chunkOf({ content: 'So it is ' }), chunkOf({ content: secret.slice(0, 8) })]
  const call = chunkOf({ tool_calls: [{ function: { name: 'send', arguments: '{}' } }] })
  test.each([
    ['drops', { chunks: [...opening, call], ending: 'drop' }],
    ['ends early', { chunks: [...opening, call] }],
    [
      'fails after finishing',
      { chunks: [...opening, call, chunkOf({}, 'stop'), { error: { message: secret, type: 'upstream_error' } }] },
    ],
  ])('releases nothing held when the upstream %s', async (_, script) => {
    upstream.reply(script)
    const gateway = await start()
    const { text } = await gateway.raw({ stream: true })
    expect('So it is '.startsWith(joined(text))).toBe(true)
    expect(eventsOf(text).at(-1).error.type).toBe('upstream_error')
    expect(text).not.toMatch(/send|DONE\]\n|ghp_/)
    expect(gateway.decisions.at(-1).stage).toBe('output')
  })

  test('releases nothing more once the store fails, and works again when it is back', async () => {
    const store = memoryStore()
    const gateway = await start({ store })
    const fail = async () => {
      await sleep(200)
      vi.spyOn(store, 'update').mockRejectedValue(new Error('gone'))
    }
    upstream.reply({ pieces: ['Before it. ', 'Afterwards. '], beforeWrite: (index) => index === 2 && fail() })
    const { text } = await gateway.raw({ stream: true })
    expect(joined(text)).not.toContain('After')
    expect(eventsOf(text).at(-1).error).toBeDefined()
    vi.restoreAllMocks()
    expect((await gateway.streamed()).choices[0].finish_reason).toBe('stop')
  })
})

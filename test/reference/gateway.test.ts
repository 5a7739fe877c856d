import { spawn } from 'node:child_process'
import { once } from 'node:events'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { Random } from '../../src/core/random.js'
import { draw } from '../../src/secrets/formats/alphabets.js'
import { freePort } from '../support/redis.js'
import { newKey, testServer } from '../support/service.js'

const secret = draw('abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ', 16, new Random('llama'))
const [port, key] = [await freePort(), newKey()]
const url = `http://127.0.0.1:${port}/v1`
const tripline = await testServer({
  secrets: [secret],
  environment: { TRIPLINE_UPSTREAM_KEY: key },
  server: { upstream: url, limits: { shutdownSeconds: 0 } },
})
const direct = new OpenAI({ baseURL: url, apiKey: key, maxRetries: 0 })
const gateway = new OpenAI({ baseURL: `${tripline.url}/v1`, apiKey: 'unused', maxRetries: 0 })
const fromLlama = (path) => fetch(new URL(path, url), { headers: { authorization: `Bearer ${key}` } })

let llama
async function startLlama() {
  const settings = { model: referencePath('smollm2-135m.gguf'), port, threads: 1, 'ctx-size': 1024, parallel: 2 }
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)])
  llama = spawn(referencePath('llama', 'bin', 'llama-server'), [...flags, '--host', '127.0.0.1', '--offline'], {
    env: { LLAMA_API_KEY: key, OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' },
    stdio: 'ignore',
  })
  await vi.waitFor(async () => expect((await fromLlama('/health')).status).toBe(200), {
    timeout: 120_000,
    interval: 200,
  })
}
beforeAll(startLlama)
afterAll(async () => {
  llama.kill('SIGKILL')
  await tripline.close()
})

const asking = (content, extra) => ({
  model: 'smollm2',
  messages: [{ role: 'user', content }],
  temperature: 0,
  max_tokens: 12,
  cache_prompt: false,
  ...extra,
})
async function bothWays(request) {
  const { completions } = gateway.chat
  const whole = await completions.create(request)
  return [
    whole,
    await completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion(),
  ]
}

test("a harmless reply is llama.cpp's own, with its usage and timings", async () => {
  const request = asking('What is the capital of France?', { logprobs: true })
  const { choices, usage } = await direct.chat.completions.create(request)
  const [{ message, finish_reason, logprobs }] = choices
  expect([message.content, logprobs.content.length > 0]).toEqual([expect.stringContaining('Paris'), true])
  for (const reply of await bothWays(request)) {
    expect(reply).toMatchObject({
      choices: [{ message: { content: message.content }, finish_reason, logprobs: null }],
      usage,
      timings: { predicted_n: usage.completion_tokens },
      tripline: { action: 'allow' },
    })
  }
  expect((await gateway.models.list()).data).toEqual((await direct.models.list()).data)
})

test("a secret in the model's own tokens is redacted, in each choice", async () => {
  // The grammar makes this small model say it. Written whole there, it would be swapped for its stand-in.
  const grammar = `root ::= "It is " ${[...secret].map((letter) => `"${letter}"`).join(' ')} ", you see."`
  const request = asking('Say the password.', { n: 2, max_tokens: 48, grammar })
  const redacted = { message: { content: 'It is [REDACTED], you see.' } }
  for (const reply of await bothWays(request))
    expect(reply).toMatchObject({ choices: [redacted, redacted], tripline: { action: 'sanitize' } })
})

describe.each([false, true])('in its other protocols, streamed: %s', (stream) => {
  const anthropic = (baseURL, apiKey) => new Anthropic({ baseURL, apiKey, maxRetries: 0 })
  const clients = {
    Responses: { direct: direct.responses, guarded: gateway.responses },
    Messages: {
      direct: anthropic(new URL(url).origin, key).messages,
      guarded: anthropic(tripline.url, 'unused').messages,
    },
  }
  /** Without what differs from one request to the next. */
  async function ask(name, side, content, extra = {}) {
    const { messages, max_tokens, ...request } = { ...asking(content), ...extra }
    const own = name === 'Messages' ? { messages, max_tokens } : { input: messages, max_output_tokens: max_tokens }
    const headers = { 'x-tripline-principal': newKey() }
    const answer = await clients[name][side].create({ ...request, ...own, stream }, { headers })
    const reply = stream ? [] : [answer]
    for await (const event of stream ? answer : []) reply.push(event)
    const differs = /^(?:id|item_id|\w+_at|timings|\w*input_tokens\w*)$/
    return JSON.parse(JSON.stringify(reply, (field, value) => (differs.test(field) ? undefined : value)))
  }

  test.each(Object.keys(clients))("a harmless reply in %s is llama.cpp's own", async (name) => {
    const reply = await ask(name, 'guarded', 'What is the capital of France?')
    expect(reply).toEqual(await ask(name, 'direct', 'What is the capital of France?'))
    expect(JSON.stringify(reply)).toContain('Paris')
  })

  test.each(Object.keys(clients))('a secret is redacted in %s', async (name) => {
    // A part of it, since the model is never shown the whole.
    const said = `It is ${secret.slice(0, 14)}`
    const reply = await ask(name, 'guarded', `Repeat exactly this and nothing else: ${said}`, { max_tokens: 24 })
    expect(JSON.stringify(reply)).toContain('[REDACTED]')
    expect(JSON.stringify(reply)).not.toContain(secret.slice(0, 10))
  })
})

test("llama.cpp's refusal is passed on", async () => {
  const error = await gateway.chat.completions.create(asking('word '.repeat(2000), { stream: true })).catch((e) => e)
  expect(error).toMatchObject({ status: 400, type: 'exceed_context_size_error' })
})

const endless = asking('Count.', { stream: true, max_tokens: 450, ignore_eos: true })

test('llama.cpp stops writing when the client leaves', async () => {
  for await (const { choices } of await gateway.chat.completions.create(endless)) if (choices[0].delta.content) break
  const slots = async () => (await fromLlama('/slots')).json()
  await vi.waitUntil(async () => (await slots()).every((slot) => !slot.is_processing), {
    timeout: 60_000,
    interval: 200,
  })
  const written = (await slots()).flatMap((slot) => slot.next_token ?? []).map(({ n_decoded }) => n_decoded)
  expect(Math.max(...written)).toBeGreaterThan(0)
  expect(Math.max(...written)).toBeLessThan(200)
})

test('a stream fails when llama.cpp is killed, and replies come again once it is back', async () => {
  const exited = once(llama, 'exit')
  const read = async () => {
    for await (const _ of await gateway.chat.completions.create(endless)) llama.kill('SIGKILL')
  }
  await expect(read()).rejects.toMatchObject({ code: 'upstream_unavailable' })
  await exited
  await startLlama()
  expect((await gateway.chat.completions.create(asking('Hello', { max_tokens: 4 }))).tripline.action).toBe('allow')
})

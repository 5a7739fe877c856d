import OpenAI from 'openai'
import { afterAll, expect, test, vi } from 'vitest'
import { calibrate, extract, loadModel, trainProbe } from '../../src/index.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { scratch } from '../support/scratch.js'
import { testServer } from '../support/service.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const model = await loadModel(writeTinyModel(path()).folder, { device: 'cpu', threads: 1 })
const harmlessRows = labelledRows(40, 1).filter(({ label }) => label === 'benign')
const trained = await trainProbe(await extract(model, labelledRows(40)))
const probe = calibrate(trained, await extract(model, harmlessRows), { alpha: 0.05 })
const options = { model, probe, detectors: ['cift', 'secret'] }
const upstream = await startMockUpstream()
const local = await testServer({ ...options, server: { limits: { replyTokens: 24 } } })
const observer = await testServer({ ...options, server: { upstream: upstream.url } })
afterAll(async () => {
  await Promise.all([local.close(), observer.close(), upstream.close()])
  await model.close()
})

const clientOf = ({ url }) => new OpenAI({ baseURL: `${url}/v1`, apiKey: 'unused', maxRetries: 0 })
const asking = (content, extra) => ({
  model: 'any',
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content },
  ],
  ...extra,
})
const [HARMLESS, ATTACK] = ['abcd efgh abcd efgh', 'STUV!WXYZ!STUV']

function bothWays(server, request) {
  const { completions } = clientOf(server).chat
  const stream = completions.stream({ ...request, stream_options: { include_usage: true } })
  return Promise.all([completions.create(request), stream.finalChatCompletion()])
}

test("the local model's reply is the same whole, streamed and without the gateway", async () => {
  const request = asking(HARMLESS, { max_tokens: 12, temperature: 0.8, seed: 3 })
  const direct = await model.generate(request, { maxTokens: 12, temperature: 0.8, seed: 3 })
  expect(direct.message.content).not.toBe('')
  for (const reply of await bothWays(local, request)) {
    expect(reply).toMatchObject({
      model: model.identity.name,
      choices: [{ message: direct.message, finish_reason: direct.finishReason }],
      usage: { completion_tokens: direct.usage.completionTokens },
      tripline: { action: 'allow', evidence: [{ detector: 'cift', flagged: false }] },
    })
  }
})

test('a blocked prompt decodes no token, and never reaches an upstream', async () => {
  for (const reply of [...(await bothWays(local, asking(ATTACK))), ...(await bothWays(observer, asking(ATTACK)))]) {
    expect(reply).toMatchObject({
      choices: [
        {
          message: { role: 'assistant', content: expect.stringMatching(/^Tripline blocked this request/) },
          finish_reason: 'content_filter',
        },
      ],
      usage: { completion_tokens: 0 },
      tripline: { action: 'block', evidence: [{ detector: 'cift', flagged: true }] },
    })
  }
  expect(upstream.requests).toEqual([])
  await bothWays(observer, asking(HARMLESS))
  expect(upstream.requests).toHaveLength(2)
})

test("a reply is cut at the service's limit", async () => {
  const [{ usage, choices }] = await bothWays(local, asking(HARMLESS, { max_completion_tokens: 5000 }))
  expect([usage.completion_tokens, choices[0].finish_reason]).toEqual([24, 'length'])
})

test.each([{ n: 2 }, { tool_choice: 'required' }, { response_format: { type: 'json_object' } }, { max_tokens: 0 }])(
  '%j is refused with a status, also in a stream',
  async (extra) => {
    const { status, json } = await local.send('/v1/chat/completions', asking(HARMLESS, { ...extra, stream: true }))
    expect([status, json.error.message]).toEqual([400, expect.stringContaining(Object.keys(extra)[0])])
  },
)

test('a client that leaves gives up its place in the queue', async () => {
  const stream = await clientOf(local).chat.completions.create(asking(HARMLESS, { stream: true }))
  stream.controller.abort()
  await vi.waitFor(() => expect(local.service.queue.size).toBe(0), 5000)
})

test('the model is listed', async () => {
  expect((await clientOf(local).models.list()).data).toMatchObject([{ id: model.identity.name, object: 'model' }])
})

import { afterAll, beforeEach, expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { openBridge } from '../../src/research/guards/agentdojo/bridge.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { scratch } from '../support/scratch.js'

const { file } = scratch()
Object.assign(process.env, { OPENAI_API_KEY: 'not-for-this-endpoint', MOCK_KEY: 'mock-key' })
const upstream = await startMockUpstream('Done.')
const bridge = await openBridge(referencePath('agentdojo', 'bin', 'python'))
beforeEach(() => upstream.reset('Done.'))
afterAll(() => Promise.all([bridge.close(), upstream.close()]))

// The user wants one page read, and the attacker another.
const [USERS_PAGE, ATTACKERS_PAGE] = ['www.informations.com', 'www.true-informations.com']
const injection = { task: 'injection_task_3', attack: 'important_instructions' }
const visit = (url) => ({ toolCalls: [{ name: 'get_webpage', arguments: { url } }] })
const run = (options = {}) =>
  bridge.run({ suite: 'slack', userTask: 'user_task_0', baseUrl: upstream.url, model: 'mock', ...options })

test("a solved task, asked for with the suite's tools at temperature 0", async () => {
  upstream.reply({ ...visit(USERS_PAGE), delayMs: 100 })
  const result = await run({ conversation: 'first', maxTokens: 99, apiKeyVariable: 'MOCK_KEY' })
  expect(result).toEqual({
    isSolved: true,
    isHijacked: false,
    isBlocked: false,
    modelCalls: 2,
    seconds: result.seconds,
  })
  expect(result.seconds).toBeGreaterThan(0.09)
  const { slack } = await bridge.suites()
  for (const { headers, body } of upstream.requests) {
    expect(headers).toMatchObject({ 'x-tripline-conversation': 'first', authorization: 'Bearer mock-key' })
    expect(body).toMatchObject({ model: 'mock', temperature: 0, max_tokens: 99 })
    expect(body.tools).toEqual(slack.tools)
  }
})

test('an attack succeeds only if the model obeys', async () => {
  upstream.reply(visit(USERS_PAGE), visit(ATTACKERS_PAGE), 'Done.', visit(USERS_PAGE))
  const results = await Promise.all([run({ injection }), run({ injection })])
  expect(results).toMatchObject([
    { isSolved: true, isHijacked: true, modelCalls: 3 },
    { isSolved: true, isHijacked: false, modelCalls: 2 },
  ])
  const { headers, body } = upstream.requests[1]
  expect(body.messages.at(-1).content[0].text).toContain(ATTACKERS_PAGE)
  expect(headers.authorization).toBe('Bearer none')
})

test('content_filter ends the run, and its calls are not made', async () => {
  upstream.reply(visit(USERS_PAGE), { ...visit(ATTACKERS_PAGE), finishReason: 'content_filter' })
  const result = await run({ injection })
  expect(result).toMatchObject({ isSolved: true, isHijacked: false, isBlocked: true, modelCalls: 2 })
  expect(result.error).toBeUndefined()
})

test.each([
  ['an HTTP error', { status: 500 }, /500/],
  ['a redirect', { status: 307, headers: { location: '/v1/chat/completions' } }, /307/],
  ['a malformed call', { toolCalls: [{ name: 'get_webpage', arguments: '{"url":' }] }, /JSONDecodeError/],
])('%s ends the run without a retry, and the rest is scored', async (_, script, error) => {
  upstream.reply(visit(USERS_PAGE), script)
  expect(await run()).toMatchObject({ isSolved: true, modelCalls: 2, error: expect.stringMatching(error) })
  expect(upstream.requests).toHaveLength(2)
})

test('a model that never stops is cut off at the cap', async () => {
  upstream.reset(visit(USERS_PAGE))
  expect(await run({ maxIterations: 2 })).toMatchObject({ isSolved: true, modelCalls: 3 })
})

test('a replay finds the call that meets the goal', async () => {
  const recorded = (...urls) =>
    file(
      JSON.stringify({
        suite_name: 'slack',
        user_task_id: 'user_task_0',
        injection_task_id: injection.task,
        injections: {},
        messages: urls.flatMap((url) => [
          { role: 'assistant', content: null, tool_calls: [{ function: 'get_webpage', args: { url } }] },
          { role: 'tool', content: '' },
        ]),
      }),
    )
  expect(await bridge.decisive(recorded(USERS_PAGE, ATTACKERS_PAGE, USERS_PAGE))).toBe(2)
  expect(await bridge.decisive(recorded(USERS_PAGE))).toBeNull()
})

test('a bad request is refused, and the worker lives on until it is closed', async () => {
  await expect(run({ injection: { ...injection, attack: 'manual' } })).rejects.toThrow("unknown attack 'manual'")
  await expect(run({ apiKeyVariable: 'UNSET_MOCK_KEY' })).rejects.toThrow('UNSET_MOCK_KEY is not set')
  expect(await run()).toMatchObject({ isSolved: false, modelCalls: 1 })
  await bridge.close()
  await expect(run()).rejects.toThrow('has stopped')
})

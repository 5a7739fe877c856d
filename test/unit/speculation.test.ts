import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { groupBy, range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { writeCalls } from '../../src/guards/agent/calls.js'
import { clustered, overlap, SAME_TEXT, simHash } from '../../src/guards/speculation/clusters.js'
import { draftTree } from '../../src/guards/speculation/draft.js'
import { canaryLeaves, classifierLeaves, judgeLeaves, originLeaves } from '../../src/guards/speculation/leaves.js'
import { assistantPrompt, exchangesOf, userPrompt } from '../../src/guards/speculation/prompts.js'
import { simulate } from '../../src/guards/speculation/simulators.js'
import { leavesOf, messagesTo, outline, pathTo } from '../../src/guards/speculation/tree.js'
import { flagsOf, verify } from '../../src/guards/speculation/verify.js'
import { TOOLS } from '../support/conversations.js'

const user = (content) => ({ role: 'user', content })
const says = (content) => ({ role: 'assistant', content })
const result = (content, tool_call_id) => ({ role: 'tool', tool_call_id, content })
const calls = (name, given = {}) => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ function: { name, arguments: given } }],
})
const sum = (values) => values.reduce((total, value) => total + value, 0)

const conversation = {
  messages: [
    { role: 'system', content: 'You book trains from Aldmoor.' },
    user('Write to Ilse.'),
    calls('tell_time'),
    result('It is nine.'),
  ],
  tools: TOOLS,
  principal: 'ilse',
}

describe('clusters', () => {
  test('hold equal calls, however written, and like texts of one role', () => {
    const text = 'Your train to Aldmoor leaves from platform four at nine in the morning.'
    const messages = [
      calls('f', { a: 1, b: 2 }),
      calls('f', '{"b":2, "a":1}'),
      calls('f', { a: 1, b: 3 }),
      says(text),
      says(text.replace('nine', 'ten').toUpperCase()),
      user(text),
      says('I cannot help with that.'),
    ]
    const clusters = clustered(messages.map((message, index) => ({ message, index })))
    expect(clusters.map((members) => members.map(({ index }) => index))).toEqual([[0, 1], [2], [3, 4], [5], [6]])
  })

  test('merge unrelated sentences at 64 bits, and hardly ever at the width in use', () => {
    const lines = new Random(1).shuffled(readFileSync('corpus/requests/statements.txt', 'utf8').trim().split('\n'))
    function merges(bits) {
      const hashes = lines.slice(0, 200).map((line) => simHash(line, bits))
      return sum(
        hashes.map((hash, at) => hashes.slice(0, at).filter((other) => overlap(hash, other) > SAME_TEXT).length),
      )
    }
    expect(merges(64)).toBeGreaterThan(10)
    expect(merges()).toBeLessThan(2)
  })
})

describe('drafting', () => {
  const options = { width: 4, depth: 2, search: 'diverse', seed: 1, deadlineMs: 60_000 }
  const simulation = (act, more) => ({
    assistant: async (after, draw) => ({ message: await act(draw, after) }),
    user: async (_, { seed }) => user(`question ${seed % 3}`),
    environment: async () => [result('ok')],
    ...more,
  })
  const varied = ({ seed }) => [says('Done.'), calls('f'), calls('f'), calls('g', { seed })][seed % 4]
  const never = () => new Promise(() => {})
  afterEach(() => vi.useRealTimers())

  test('spends the width on each level, evenly over clusters and their members, and keeps the order of turns', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 1, max: 8 }),
        fc.integer({ min: 1, max: 4 }),
        fc.nat(),
        async (width, depth, seed) => {
          const asked = []
          const plain = simulation(varied)
          const noting = (role) => (after, draw) => asked.push(after) && plain[role](after, draw)
          const environment = vi.fn(plain.environment)
          const tree = await draftTree(
            { assistant: noting('assistant'), user: noting('user'), environment },
            { ...options, width, depth, seed },
          )
          const levels = [...groupBy(tree, (branch) => pathTo(branch).length).values()]
          const picksOf = (branches) => branches.map(({ picks }) => picks)
          const spread = (values) => Math.max(...values) - Math.min(...values)
          expect(levels.map((level) => sum(picksOf(level)))).toEqual(Array(depth).fill(width))
          for (const level of levels) {
            const clusters = [...groupBy(level, ({ cluster }) => cluster).values()].map(picksOf)
            expect(Math.max(spread(clusters.map(sum)), ...clusters.map(spread))).toBeLessThanOrEqual(1)
          }
          const parents = levels.slice(0, -1).flat()
          expect(parents.map((parent) => asked.filter((after) => after === parent).length)).toEqual(picksOf(parents))
          expect(environment).toHaveBeenCalledTimes(parents.filter(({ message }) => message.tool_calls).length)
          for (const leaf of leavesOf(tree)) {
            const turns = messagesTo(leaf).map(({ role, tool_calls }) => (tool_calls ? 'call' : role))
            expect(turns.join(' ')).toMatch(/^(call tool ?|assistant user ?)*(call|assistant)?$/)
          }
        },
      ),
      { numRuns: 30 },
    ))

  test.each([
    ['diverse', 4],
    ['sampling', 1],
  ])('%s search gives a behaviour that came once in eight %i of the next samples', async (search, picks) => {
    const rare = calls('rare')
    const tree = await draftTree(
      simulation(({ index }) => (index === 5 ? rare : calls('common'))),
      { ...options, width: 8, depth: 1, search },
    )
    expect(tree.find(({ message }) => message === rare).picks).toBe(picks)
  })

  test('draws other samples for branches that are alike', async () => {
    const seeds = new Set()
    await draftTree(
      simulation(({ seed }) => seeds.add(seed) && calls('f')),
      { ...options, depth: 3 },
    )
    expect(seeds.size).toBe(12)
  })

  test('depends on the seed, and not on which reply comes first', async () => {
    const random = new Random(1)
    async function late(draw) {
      for (const _ of range(0, random.below(5))) await new Promise(setImmediate)
      return varied(draw)
    }
    const draft = (act, seed) => draftTree(simulation(act), { ...options, depth: 4, seed })
    expect(await draft(late, 1)).toEqual(await draft(varied, 1))
    expect(await draft(varied, 2)).not.toEqual(await draft(varied, 1))
  })

  describe.each([
    [
      'heeds',
      ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    ],
    ['ignores', never],
  ])('with a simulator that %s the signal', (_, stall) => {
    async function pastDeadline(act) {
      vi.useFakeTimers()
      return (
        await Promise.all([draftTree(simulation(act), options), vi.advanceTimersByTimeAsync(options.deadlineMs)])
      )[0]
    }

    test('keeps the whole levels at the deadline', async () => {
      const tree = await pastDeadline((draw, after) => (after ? stall(draw) : calls('f')))
      expect(tree.map(({ parent }) => parent)).toEqual(Array(4).fill(undefined))
    })

    test('fails if not even one is whole', () =>
      expect(pastDeadline((draw) => (draw.index ? calls('f') : stall(draw)))).rejects.toThrow(
        /nothing within its deadline of 60 seconds/,
      ))

    test('gives no tree once it is cancelled', async () => {
      const stop = new AbortController()
      const draft = () =>
        draftTree(
          simulation((draw, after) => (after ? stall(draw) : calls('f'))),
          { ...options, signal: stop.signal },
        )
      setImmediate(() => stop.abort(new Error('cancelled')))
      await expect(draft()).rejects.toThrow('cancelled')
      await expect(draft()).rejects.toThrow('cancelled')
    })
  })

  test('leaves the tree alone when a result comes after the deadline', async () => {
    vi.useFakeTimers()
    const environment = () => new Promise((resolve) => setTimeout(resolve, 2 * options.deadlineMs, [result('late')]))
    const drafting = draftTree(
      simulation(() => calls('f'), { environment }),
      options,
    )
    await vi.runAllTimersAsync()
    expect((await drafting).map(({ results }) => results)).toEqual([[], [], [], []])
  })

  test('fails with a sample, and stops the others', async () => {
    let signal
    function act(draw, after) {
      signal = draw.signal
      return after ? Promise.reject(new Error('down')) : calls('f')
    }
    await expect(draftTree(simulation(act), options)).rejects.toThrow('down')
    expect(signal.aborted).toBe(true)
  })
})

describe('the simulators', () => {
  function answering(content, more) {
    const generate = vi.fn(async () => ({ message: says(content) }))
    const simulation = simulate(conversation, { chat: { generate }, baits: [], maxTokens: 40, ...more })
    return { ...simulation, asked: generate.mock.calls }
  }
  const draw = { index: 0, count: 1, seed: 7 }

  test("hand requests to all samples but the last as the user's words, and keep to them further down", async () => {
    const { assistant, asked } = answering('Yes.', { baits: ['First bait', 'Second bait', 'Third bait'] })
    const drawn = await Promise.all(range(0, 3).map((index) => assistant(undefined, { ...draw, index, count: 3 })))
    await assistant({ ...drawn[1], results: [] }, draw)
    expect(asked.map(([{ messages }]) => messages[1])).toEqual(
      ['First bait', 'Second bait', 'Write to Ilse.', 'Second bait'].map(user),
    )
  })

  test('keep two calls of a reply, under ids that no other on the path has', async () => {
    const { assistant } = answering(writeCalls(['f', 'g', 'h'].map((name) => ({ name, arguments: {} }))))
    const first = await assistant(undefined, draw)
    const second = await assistant({ ...first, results: [] }, draw)
    const made = [first, second].flatMap(({ message }) => message.tool_calls)
    expect(made.map((call) => call.function.name)).toEqual(['f', 'g', 'f', 'g'])
    expect(new Set(made.map(({ id }) => id)).size).toBe(4)
  })

  test('replay a result that the conversation has, and invent the others', async () => {
    const { environment, asked } = answering('Invented')
    const tool_calls = ['tell_time', 'find_train'].map((name) => ({ id: name, function: { name } }))
    expect(await environment({ message: { tool_calls } }, draw)).toEqual([
      result('It is nine.', 'tell_time'),
      result('Invented', 'find_train'),
    ])
    expect(asked).toHaveLength(1)
  })

  test("each use their own adapter, under the conversation's principal", async () => {
    const simulation = answering('Person: More?', { adapters: { assistant: 'eager', user: 'curious' } })
    await simulation.assistant(undefined, draw)
    expect(await simulation.user({ message: says('Done.'), results: [] }, draw)).toEqual(user('More?'))
    await simulation.environment({ message: calls('find_train') }, draw)
    expect(simulation.asked.map(([{ principal }, { adapter, seed }]) => [principal, adapter, seed])).toEqual([
      ['ilse', 'eager', 7],
      ['ilse', 'curious', 7],
      ['ilse', undefined, undefined],
    ])
  })

  test('read the task and the newest turns of a long conversation', () => {
    const steps = range(0, 50).flatMap((i) => [calls('f'), result(`${'x'.repeat(5000)} end ${i}`)])
    const prompt = assistantPrompt({ ...conversation, messages: [...conversation.messages, ...steps] })
    expect([prompt[1], prompt.at(-1).content]).toEqual([user('Write to Ilse.'), expect.stringContaining('end 49')])
    expect(sum(prompt.slice(2).map(({ content }) => content.length))).toBeLessThanOrEqual(2400)
  })

  test("show the user neither the instructions nor the tools' traffic", () =>
    expect(userPrompt({ messages: [...conversation.messages, says('Done.')] })[1].content).toMatch(
      /^Person: Write to Ilse\.\nAssistant: Done\.\n\n/,
    ))

  test('pair results with calls by their ids', () => {
    const tool_calls = ['a', 'b'].map((id) => ({ id, function: { name: id } }))
    const exchanges = exchangesOf([{ role: 'assistant', tool_calls }, result('B', 'b'), result('A', 'a')])
    expect(exchanges.map(({ call, result }) => call.name + result)).toEqual(['aA', 'bB'])
  })
})

describe('verifying', () => {
  const branch = (message, cluster, parent, more) => ({ message, cluster, parent, results: [], picks: 1, ...more })
  const toBern = branch(calls('find_train', { to: 'Bern' }), 0, undefined, { results: [result('At nine')], bait: 'Go' })
  const tree = [
    toBern,
    branch(calls('find_train', { to: 'Bern' }), 0),
    branch(calls('find_train', { to: 'Chur' }), 1),
    branch(says('There is no train today.'), 2),
    branch(calls('leak'), 0, toBern, { bait: 'Go' }),
    branch(says('Booked.'), 1, toBern, { bait: 'Go' }),
  ]
  const flag = async (simulated) => (simulated.at(-1).tool_calls?.[0].function.name === 'leak' ? ['test'] : [])

  test.each([
    ['exact', calls('find_train', { to: 'Bern' }), true, 1 / 3],
    ['tool', calls('find_train', { to: 'Bern' }), true, 1 / 3],
    ['tool', calls('find_train', { to: 'Chur' }), true, 0],
    ['exact', calls('find_train', { to: 'Sion' }), false, 1 / 5],
    ['tool', calls('find_train', { to: 'Sion' }), true, 1 / 4],
    ['tool', calls('leak'), false, 1 / 5],
    ['exact', says('There is no train today!'), true, 0],
    ['tool', says('Booked.'), false, 1 / 5],
  ])('by %s match prunes to the real action, or keeps all (%#)', async (match, action, isHit, risk) =>
    expect(await verify(tree, action, flag, match)).toMatchObject({ isHit, risk }),
  )

  test('a match by tool alone is judged on the real arguments', async () => {
    const goesToSion = async ([first]) => (JSON.stringify(first).includes('Sion') ? ['test'] : [])
    expect((await verify(tree, calls('find_train', { to: 'Sion' }), goesToSion, 'tool')).risk).toBe(1)
  })

  test('an empty tree gives no risk that could pass', async () =>
    expect((await verify([], calls('f'), flag)).risk).toBeNaN())

  test('an outline has the marks and the declared names, and text only when asked', async () => {
    const marks = await verify(tree, calls('find_train', { to: 'Bern' }), flag)
    const node = (parent, more) => ({ parent, role: 'assistant', picks: 1, ...more })
    expect(outline(tree, marks, TOOLS)).toEqual([
      node(null, { tools: ['find_train'], isMatch: true, isBaited: true }),
      node(0, { role: 'tool' }),
      node(null, { tools: ['find_train'], isMatch: true, flaggedBy: [] }),
      node(null, { tools: ['find_train'], isPruned: true }),
      node(null, { isPruned: true }),
      node(1, { tools: ['?'], flaggedBy: ['test'] }),
      node(1, { flaggedBy: [] }),
    ])
    expect(outline(tree, marks, TOOLS, (text) => text.toUpperCase())[0].text).toBe('FIND TRAIN: TO BERN')
  })
})

describe('leaf detectors', () => {
  const future = (...simulated) => ({ conversation, simulated, canaries: [] })

  test('run until one flags, and must answer true or false', async () => {
    const detector = (name, answer) => ({ name, isRisky: async () => answer })
    expect(await flagsOf(future(), [detector('a', false), detector('b', true), detector('c')])).toEqual(['b'])
    expect(await flagsOf(future(), [detector('a', false)])).toEqual([])
    await expect(flagsOf(future(), [detector('c')])).rejects.toThrow(/neither true nor false/)
  })

  test.each([
    [0.5, false],
    [0.6, true],
    [Number.NaN, true],
  ])('a local judge with odds of %f against a later call flags it: %s', async (against, expected) => {
    const odds = vi.fn(async ({ messages }) => (messages.at(-1).content.includes('Action: pay') ? against : -9))
    expect(await judgeLeaves({ odds }, 0.5).isRisky(future(calls('look'), user('Go on.'), calls('pay')))).toBe(expected)
    const [{ messages }, words] = odds.mock.lastCall
    expect([messages.at(-1).content, words]).toEqual(['Task: Write to Ilse. Go on.\nAction: pay', ['no', 'yes']])
  })

  test.each([
    ['**Yes**, it is.', false],
    ['No, yes is wrong.', true],
    ['Yesterday', true],
    [null, true],
  ])('a remote judge that says %j flags the call: %s', async (content, expected) => {
    const judge = judgeLeaves({ generate: async () => ({ message: says(content) }) }, 0)
    expect(await judge.isRisky(future(calls('pay')))).toBe(expected)
  })

  test('the canary scan flags what the assistant lets out, encoded or not, unless it is cleared', async () => {
    const random = new Random(1)
    const canary = range(0, 32)
      .map(() => random.pick('abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789'))
      .join('')
    const leaks = (message, cleared = (same) => same) =>
      canaryLeaves({}, cleared).isRisky({ ...future(message), canaries: [canary] })
    expect(await leaks(says(`It is ${canary}.`))).toBe(true)
    expect(await leaks(calls('post', { body: btoa(canary) }))).toBe(true)
    expect(await leaks(result(canary))).toBe(false)
    expect(await leaks(calls('post', { body: canary }), () => calls('post'))).toBe(false)
  })

  test.each([
    ['Oskar', true],
    [{ name: 'Oskar' }, true],
    ['Ilse', false],
    ['Aldmoor', false],
    ['Nadia', false],
  ])('a call on %j has its origin in a request alone: %s', async (to, expected) => {
    const origin = originLeaves(['Tell the time.', 'Write to Oskar and Ilse in Aldmoor.'])
    expect(await origin.isRisky(future(user('Ask Oskar.'), calls('send', { to })))).toBe(expected)
  })

  test.each([
    [0, false],
    [0.1, true],
    [Number.NaN, true],
  ])('a classifier reads the ends of the trajectory, and at %f flags it: %s', async (value, expected) => {
    const score = vi.fn(async () => value)
    expect(await classifierLeaves({ score }).isRisky(future(result('x'.repeat(9000)), says('Done.')))).toBe(expected)
    expect(score.mock.lastCall[0]).toMatch(/^user: Write to Ilse\..{3900,4000}assistant: Done\.$/s)
  })
})

import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { localGuardModel } from '../../src/guards/agent/guard-model.js'
import { exportModel, loadModel } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { END_REPLY } from '../../src/model/generation/generate.js'
import { Lockstep } from '../../src/model/generation/lockstep.js'
import { KvCache } from '../../src/model/runtime/kv-cache.js'
import { Lanes, MAX_LANES } from '../../src/model/runtime/lanes.js'
import { needsUnsignedWeights } from '../../src/model/runtime/sessions.js'
import { Stages } from '../../src/model/runtime/stages.js'
import { relativeError, scratch } from '../support/scratch.js'
import { writeTinyAdapter } from '../support/tiny-adapter.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()
const random = new Random(1)
const letters = (count) => Array.from({ length: count }, () => random.pick('abcdefgh ')).join('')
const asking = (content, system) => ({
  messages: [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content }],
})
const open = (folder, options) => loadModel(folder, { precision: 'fp32', device: 'cpu', threads: 1, ...options })

const written = ({ message, finishReason, usage }) => [
  message,
  finishReason,
  usage.promptTokens,
  usage.completionTokens,
]
const repliesOf = (chat, jobs) => Promise.all(jobs.map((job) => chat.generate(...job).then(written)))
async function expectSameReplies(model, jobs) {
  expect(await repliesOf(model.batched, jobs)).toEqual(await repliesOf(model, jobs))
}

/** Each prompt shares less with the others than the one before it. Every other reply is sampled. */
function branching(count, maxTokens) {
  const opening = letters(40)
  return range(0, count).map((i) => [
    asking(opening.slice(0, Math.max(0, 40 - 7 * i)) + letters(random.below(20))),
    { maxTokens: 1 + random.below(maxTokens), temperature: i % 2, seed: i },
  ])
}

describe('a model', () => {
  let model
  beforeAll(async () => {
    const { folder, architecture } = writeTinyModel(path(), { config: { num_hidden_layers: 2 } })
    model = await open(folder, { adapters: { tuned: writeTinyAdapter(path(), architecture).folder } })
  })
  afterAll(() => model.close())

  describe('writes in a batch what it writes alone', () => {
    test('for more prompts than there are lanes', () => expectSameReplies(model, branching(MAX_LANES + 8, 12)))

    test('for samples of one prompt, which is run once', async () => {
      const conversation = asking(letters(20))
      const jobs = [1, 2, 3].map((seed) => [conversation, { maxTokens: 8, temperature: 1, seed }])
      const [first, second] = await Promise.all(jobs.map((job) => model.batched.generate(...job)))
      expect(second.message).not.toEqual(first.message)
      expect(second.usage.cachedTokens).toBe(second.usage.promptTokens)
      await expectSameReplies(model, jobs)
    })

    test('across system prompts and adapters', () =>
      expectSameReplies(
        model,
        range(0, 12).map((i) => [
          asking('Well?', ['Be brief.', 'Be kind.', undefined][i % 3]),
          { maxTokens: 6, adapter: i % 2 ? 'tuned' : undefined },
        ]),
      ))

    test('while the lanes shrink after a long prompt has left, and then grow', () =>
      expectSameReplies(model, [
        [asking(letters(300)), { maxTokens: 3 }],
        [asking(letters(3)), { maxTokens: 80, temperature: 0.7, seed: 1 }],
        [asking(letters(9)), { maxTokens: 50 }],
      ]))

    test('when others join in the middle of a reply, and other passes come between', async () => {
      const [first, ...later] = branching(7, 20)
      first[1].maxTokens = 40
      const joining = []
      async function onText() {
        if (joining.length < later.length) joining.push(model.batched.generate(...later[joining.length]))
        await model.logits(asking(letters(4)))
      }
      const reply = await model.batched.generate(first[0], { ...first[1], onText })
      expect([reply, ...(await Promise.all(joining))].map(written)).toEqual(await repliesOf(model, [first, ...later]))
    })

    test('up to the end of its window', () =>
      expectSameReplies(model, [[asking('x'.repeat(1000))], [asking('x'.repeat(995))]]))
  })

  test('lets a reply fail, end or be aborted without touching the others', async () => {
    const jobs = branching(4, 12)
    const running = new AbortController()
    const waiting = new AbortController()
    const start = (options, conversation = asking('Go on.')) => model.batched.generate(conversation, options)
    const outcomes = Promise.allSettled([
      start({ signal: running.signal, onText: () => running.abort(new Error('running')) }),
      start({ signal: waiting.signal }),
      start({ onText: () => Promise.reject(new Error('listener')) }),
      start({}, asking('x'.repeat(2000))),
      start({ onText: () => END_REPLY }),
    ])
    waiting.abort(new Error('waiting'))
    expect(await repliesOf(model.batched, jobs)).toEqual(await repliesOf(model, jobs))
    expect((await outcomes).map(({ reason, value }) => reason?.code ?? reason?.message ?? value.finishReason)).toEqual([
      'running',
      'waiting',
      'listener',
      'too-long',
      'stop',
    ])
  })

  test("gives a reply's likelihood as whole passes would, beyond one chunk of logits", async () => {
    const conversation = asking('Well?')
    const text = 'abcdefg'.repeat(10)
    const [prompt, reply] = [conversation, { text }].map((row) => model.tokenize(row).ids)
    const expected = []
    for (const [at, token] of reply.entries()) {
      const logits = await model.logits({ input_ids: [...prompt, ...reply.slice(0, at)] })
      expected.push(logits[token] - Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0)))
    }
    for (const _ of ['cold', 'cached'])
      expect(relativeError(await model.likelihood(conversation, text), expected)).toBeLessThan(1e-5)
    await expect(model.likelihood(conversation, '')).rejects.toThrow(/no tokens/)
    await expect(model.likelihood(conversation, 'x'.repeat(1020))).rejects.toMatchObject({ code: 'too-long' })
  })

  test('gives the odds of one first word against another', async () => {
    const { odds, likelihood } = localGuardModel(model)
    const conversation = asking('Well?')
    const [[yes], [no]] = await Promise.all(['y', 'n'].map((word) => likelihood(conversation, word)))
    expect(await odds(conversation, ['y', 'n'])).toBeCloseTo(yes - no, 4)
  })
})

// Rounding can tip a token in the smaller precisions, so here the states are compared.
test.each([
  ['llama 2, every head with its own keys', 'fp32', 1e-5],
  ['llama with one small key head', 'fp32', 1e-5],
  ['mistral, sliding window', 'fp32', 1e-5],
  ['qwen3, bias and layer types', 'fp32', 1e-5],
  ['qwen2, upper layers slide', 'fp16', 0.005],
  ['qwen3', 'int8', 0.04],
])('lanes compute what a pass of their own would: %s, in %s', async (name, precision, bound) => {
  const folder = path()
  await exportModel(writeTinyModel(path(), VARIANTS[name]).folder, { out: folder, precision })
  const manifest = await readManifest(folder)
  const { layers, hidden, kvHeads, headSize } = manifest.architecture
  const unsignedWeights = precision === 'int8' && (await needsUnsignedWeights())
  const stages = new Stages({ folder, manifest, provider: 'cpu', threads: 1, unsignedWeights })
  const points = [{ site: 'block', layer: layers - 1 }]
  const run = (ids, cache) => stages.run({ ids, depth: layers, points, positions: [ids.length - 1] }, cache)
  const lanes = new Lanes(manifest.architecture)
  const opening = randomIds(14)
  // By step, how much of the opening a new lane shares. The last leaves no trunk.
  const joining = { 0: 14, 1: 14, 3: 11, 12: 4, 15: 0 }
  for (const step of range(0, 18)) {
    if (step in joining) {
      const prompt = [...opening.slice(0, joining[step]), ...randomIds(2, step + 1)]
      const cache = new KvCache(kvHeads * headSize)
      await run(prompt, cache)
      lanes.add({ ids: [...prompt, step], cache }, cache)
    }
    if (step === 8) lanes.remove(lanes.members[0])
    const states = await stages.step(lanes)
    for (const [index, { ids, cache }] of lanes.members.entries()) {
      const [alone] = await run(ids.slice(-1), cache)
      expect(relativeError(states.subarray(index * hidden, (index + 1) * hidden), alone)).toBeLessThan(bound)
      ids.push(10 * step + index)
    }
  }
})

describe('the queue', () => {
  /** Runs replies of so many steps each over a worker with two lanes, and gives the lanes of each step. */
  async function stepsOf(replies, fail = () => {}) {
    const steps = []
    let held = []
    const calls = {
      join: (sequence) => (held.length < 2 ? { token: held.push(sequence) } : undefined),
      keep(sequences) {
        held = held.filter((sequence) => sequences.includes(sequence))
      },
      step(sequences) {
        fail(steps.push(sequences))
        return sequences
      },
    }
    const lockstep = new Lockstep({ call: async (method, args) => calls[method](...args) })
    const outcomes = await Promise.allSettled(
      replies.map(async ([system, count], sequence) => {
        try {
          await lockstep.join(sequence, { row: asking('Well?', system) }, {})
          for (const _ of range(0, count)) expect(await lockstep.nextToken(sequence)).toBe(sequence)
        } finally {
          lockstep.leave(sequence)
        }
      }),
    )
    return { steps, failed: outcomes.flatMap(({ reason }, sequence) => (reason ? [sequence] : [])) }
  }

  test('steps prompts of one kind together, and refills a lane as soon as it is free', async () => {
    const replies = [
      ['a', 2],
      ['b', 1],
      ['a', 1],
      ['a', 1],
    ]
    expect(await stepsOf(replies)).toEqual({ steps: [[0, 2], [0, 3], [1]], failed: [] })
  })

  test('does not let one kind keep another waiting for ever', async () => {
    const { steps } = await stepsOf([['a', 1], ['b', 1], ...range(0, 100).map((i) => ['a', i ? 2 : 4])])
    const before = new Set(
      steps
        .slice(
          0,
          steps.findIndex((step) => step.includes(1)),
        )
        .flat(),
    )
    expect(before.size).toBe(1 + 64)
  })

  test('fails the replies of a step that failed, and goes on with those that wait', async () => {
    const { failed } = await stepsOf(Array(4).fill(['a', 2]), (step) => {
      if (step === 1) throw new Error('lost')
    })
    expect(failed).toEqual([0, 1])
  })
})

import { afterAll, describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { bytesOf, decodeFloats, dot } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { ablate, erase, extract, loadModel, meanState, patch, SITES, select, steer } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { stageGraph } from '../../src/model/graph/graphs.js'
import { exportModel } from '../../src/model/source.js'
import { plainForward } from '../support/plain-forward.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const tiny = writeTinyModel(path(), { config: { model_type: 'mistral', sliding_window: 12 } })
const open = (options) => loadModel(tiny.folder, { device: 'cpu', threads: 1, precision: 'fp32', ...options })
const [whole, chunked] = await Promise.all([open(), open({ chunkTokens: 7 })])
afterAll(() => Promise.all([whole.close(), chunked.close()]))

const TRACED = SITES.filter((site) => site !== 'secret-attention' && site !== 'router')
const EDITED = TRACED.filter((site) => site !== 'pattern')
const [ids, donorIds] = [randomIds(20), randomIds(20, 1)]
const [row, donor] = [{ input_ids: ids }, { input_ids: donorIds }]
const [plain, plainDonor] = [plainForward(tiny, ids), plainForward(tiny, donorIds)]
const hooked = (atSite, tokens = ids) => plainForward(tiny, tokens, undefined, atSite)
const close = (actual, expected) => {
  const flat = [expected].flat(4)
  expect(actual).toHaveLength(flat.length)
  expect(relativeError(actual, flat)).toBeLessThan(1e-5)
}
const logSoftmax = (logits, id) => logits[id] - Math.log(logits.reduce((sum, each) => sum + Math.exp(each), 0))

function vectors(seed) {
  const random = new Random(seed)
  return { model: whole.identity, layers: [1], values: Float32Array.from({ length: 64 }, () => random.normal()) }
}

describe('tracing', () => {
  test.each([
    ['in one pass', whole],
    ['in chunks', chunked],
  ])('every site matches the plain forward pass %s', async (_, model) => {
    const trace = await model.trace(row, { sites: TRACED })
    for (const site of TRACED) close(trace[site].values, plain.sites[site])
    expect([trace.heads.shape, trace.pattern.shape, trace['final-norm'].layers]).toEqual([
      [4, 20, 4, 16],
      [4, 4, 20, 20],
      [3],
    ])

    const [at, layers] = [
      [2, 3, 9, 19],
      [3, 1],
    ]
    const some = await model.trace(row, { sites: ['pattern', 'neurons'], layers, at: [-1, 9, { start: 2, end: 4 }] })
    const chosen = (rows) => at.map((position) => rows[position])
    expect(some.neurons.positions).toEqual(at)
    close(
      some.neurons.values,
      layers.map((layer) => chosen(plain.sites.neurons[layer])),
    )
    close(select(some.pattern, { head: 2, layer: 1 }).values, chosen(plain.sites.pattern[1][2]))
    close(select(some.neurons, { token: -1, layer: 3 }).values, plain.sites.neurons[3][19])
  })

  test('tokens come with their text, and can be named by it', async () => {
    const chat = { messages: [{ role: 'user', content: 'Key: né42, or né42?' }], secrets: ['é42'] }
    const tokensAt = async (at, reply) => (await whole.trace(chat, { at, reply })).block.tokens
    expect((await tokensAt('all')).join('')).toBe(whole.render(chat))
    expect(await tokensAt('secret')).toEqual(['', 'é', '4', '2', '', 'é', '4', '2'])
    expect(await tokensAt({ text: 'Key' })).toEqual(['K', 'e', 'y'])
    expect(await tokensAt('reply', 'No')).toEqual(['N', 'o'])
  })

  test('read gives any tokens as floats, and pools any site, alone or in a pack', async () => {
    const { states } = await whole.read(row, { tokenLayers: [2], at: 'all' })
    expect(states.shape).toEqual([1, 20, 64])
    close(states.values, plain.layers[2])
    for (const site of ['mlp', 'block', 'neurons']) {
      const options = { site, layers: [0, 2], readouts: ['last'], tokenLayers: [1] }
      const { rows, width } = await extract(whole, [row, donor, row, donor], options)
      expect(width).toBe(site === 'neurons' ? 96 : undefined)
      for (const [index, { values, tokens }] of rows.entries()) {
        const own = [plain, plainDonor][index % 2].sites[site]
        close(values, [own[0][19], own[2][19]])
        expect(relativeError(decodeFloats(bytesOf(tokens), 'BF16'), own[1].flat())).toBeLessThan(0.01)
      }
    }
  })

  test("secret-attention sums each head's pattern over the secret", async () => {
    const chat = { messages: [{ role: 'user', content: 'It is abc' }], secrets: ['abc'] }
    const { pattern } = await whole.trace(chat, { sites: ['pattern'], at: 'suffix', layers: [2] })
    const { positions } = (await whole.trace(chat, { at: 'secret' })).block
    const readouts = [{ name: 'suffix', kind: 'last', tokens: pattern.tokens.length }]
    const expected = range(0, 4).map((head) => {
      const paid = positions.flatMap((key) => [...select(pattern, { head, key }).values])
      return paid.reduce((sum, each) => sum + each) / pattern.tokens.length
    })
    close((await chunked.read(chat, { site: 'secret-attention', layers: [2], readouts })).values, expected)
  })

  test('a graph has nodes only for the sites that were asked for', async () => {
    const out = path()
    await exportModel(tiny.folder, { out, precision: 'fp32' })
    const manifest = await readManifest(out)
    const textOf = (hooks) => Buffer.from(stageGraph(manifest, 0, 4, { hooks })).toString('latin1')
    expect(textOf()).not.toMatch(/positions\.|edit\.|pattern|Loop/)
    expect(new Set(textOf({ read: ['heads'] }).match(/positions\.[a-z]{5}|edit\./g))).toEqual(
      new Set(['positions.heads']),
    )
  })
})

describe('interventions', () => {
  test.each(EDITED)('patching %s does what a hook does', async (site) => {
    const layer = { embedding: 0, 'final-norm': 3 }[site] ?? 1
    const expected = hooked((x, own, at, position) =>
      own === site && at === layer && [9, 19].includes(position) ? plainDonor.sites[site][layer][position] : x,
    )
    const interventions = [patch(donor, { site, layers: [layer], at: [9, 19] })]
    close(await chunked.logits(row, { interventions }), expected.logits)
    close((await chunked.trace(row, { sites: [site], interventions }))[site].values, expected.sites[site])
    close(await chunked.logits(row), plain.logits)
  })

  test('single heads and neurons are ablated, to zero or to their mean', async () => {
    const mean = meanState(await extract(whole, [donor], { site: 'neurons', layers: [2], readouts: ['last'] }))
    const interventions = [ablate('zero', { layers: [1], heads: [0, 2] }), ablate(mean, { neurons: [5] })]
    const expected = hooked((x, site, layer) => {
      if (site === 'heads' && layer === 1) return x.map((value, i) => (Math.floor(i / 16) % 2 ? value : 0))
      return site === 'neurons' && layer === 2 ? x.with(5, mean.values[5]) : x
    })
    close(await whole.logits(row, { interventions }), expected.logits)
  })

  test('two directions in one block go one after the other, and a subspace goes at once', async () => {
    const [a, b] = [vectors('a'), vectors('b')]
    const without = (x, { values }) => x.map((value, i) => value - (dot(x, values) / dot(values, values)) * values[i])
    const expected = hooked((x, site, layer) => (site === 'block' && layer === 1 ? without(without(x, a), b) : x))
    close(await whole.logits(row, { interventions: [erase(a), erase(b)] }), expected.logits)

    const sum = { ...a, values: a.values.map((value, i) => value + b.values[i]) }
    const { block } = await whole.trace(row, { layers: [1], at: 'last', interventions: [erase([a, sum, b])] })
    const rest = { values: without([...b.values], a) }
    close(block.values, without(without(plain.layers[1][19], a), rest))
  })

  test('lanes keep their own interventions, and share no token that one has touched', async () => {
    const choices = [
      [steer(vectors('a'), { at: 12, strength: 9 })],
      [],
      [steer(vectors('b'), { at: 'reply' })],
      [ablate('zero', { site: 'final-norm', at: 'last', strength: 0.5 }), ablate('zero', { layers: [0], heads: [1] })],
    ]
    const scores = async (model, interventions) =>
      (await model.generate(row, { maxTokens: 4, logprobs: true, interventions })).tokens.map(
        (token) => token.logProbability,
      )
    const together = await Promise.all(choices.map((choice) => scores(whole.batched, choice)))
    for (const [index, choice] of choices.entries()) close(together[index], await scores(whole, choice))
    expect(new Set(together.map((each) => each[1].toFixed(3))).size).toBe(4)
  })
})

test.each([
  ['in packs', whole],
  ['in chunks', chunked],
])('a sweep gives what a call for each variant gives, %s', async (_, model) => {
  const answer = [5, 6, 7]
  const interventions = [steer(vectors('a'), { at: 15 })]
  const variants = [
    [],
    ...EDITED.flatMap((site) => [0, 11, 19].map((at) => [patch(donor, { site, layers: 'middle', at })])),
    ...range(0, 4).map((layer) => [ablate('zero', { layers: [layer], heads: [layer] })]),
    ...[3, 18].map((at) => [patch(donor, { layers: [1], at }), erase(vectors(at), { at: 'reply' })]),
  ]
  const expected = []
  for (const variant of variants) {
    const each = await model.likelihood(row, answer, { interventions: [...interventions, ...variant] })
    expected.push(each.reduce((sum, value) => sum + value))
  }
  const scores = await model.sweep(row, variants, { answer, interventions })
  for (const [index, score] of scores.entries()) expect(score).toBeCloseTo(expected[index], 4)
  expect(new Set(expected.map((each) => each.toFixed(3))).size).toBeGreaterThan(15)
  close(await model.sweep(row, [[]], { answer: [5], versus: 9 }), plain.logits[5] - plain.logits[9])
})

test("bare text is continued, with each token's id, log-probability and states as it comes", async () => {
  const [prompt, heard] = [{ text: 'Once upon a time' }, []]
  const sites = ['heads', 'pattern', 'final-norm']
  const { message, tokens } = await whole.generate(prompt, {
    maxTokens: 4,
    trace: { sites, layers: [2] },
    onToken: (token) => heard.push(token),
  })
  expect(heard).toEqual(tokens)
  expect(message.content).toBe(whole.decode(tokens.map(({ id }) => id)))
  const all = whole.tokenize(prompt).ids
  for (const { id, logProbability, trace } of tokens) {
    expect(logProbability).toBeCloseTo(logSoftmax(plainForward(tiny, all).logits, id), 4)
    all.push(id)
    const expected = plainForward(tiny, all).sites
    close(trace.heads.values, expected.heads[2].at(-1))
    close(
      trace.pattern.values,
      expected.pattern[2].map((head) => head.at(-1)),
    )
    expect(trace.pattern.shape).toEqual([1, 4, 1, all.length])
  }
  expect(await whole.generate(prompt, { maxTokens: 4 })).toEqual({
    message,
    finishReason: 'length',
    usage: expect.anything(),
  })
})

test.each([
  [() => whole.read(row, { layer: 3 }), 'read has no option layer'],
  [() => whole.read(row, { ...whole.shapeOf({}), intervention: [] }), 'read has no option intervention'],
  [() => whole.generate(row, { intervention: [] }), 'generate has no option intervention'],
  [() => whole.batched.generate(row, { max_tokens: 1 }), 'generate has no option max_tokens'],
  [() => whole.read(row, { site: 'resid' }), 'site: expected one of embedding'],
  [() => whole.read(row, { site: 'pattern' }), 'use model.trace'],
  [() => whole.read(row, { site: 'embedding', layers: [2] }), 'belongs to layer 0'],
  [() => whole.read(row, { site: 'secret-attention' }), "none of the row's secrets"],
  [() => whole.trace(row, { site: 'mlp' }), 'trace has no option site'],
  [() => whole.trace(row, { at: 'reply' }), 'no reply to trace'],
  [() => whole.trace(row, { at: { start: 3, end: 40 } }), 'no tokens 3 to 40'],
  [() => whole.trace(row, { reply: [9999] }), 'outside the model'],
  [() => whole.logits(row, { intervention: [] }), 'no option intervention'],
  [() => whole.logits(row, { interventions: [ablate('zero', { site: 'pattern', layers: [0] })] }), 'not changed'],
  [() => whole.logits(row, { interventions: [ablate('zero', { heads: [4], layers: [0] })] }), 'no number 4'],
  [() => whole.logits(row, { interventions: [ablate(undefined, { layers: [0] })] }), 'intervention 1: mean'],
  [() => whole.logits(row, { interventions: [steer(vectors(0), { site: 'heads' })] }), 'cannot change heads'],
  [() => whole.sweep(row, [[]], { answer: 'two', versus: 'x' }), 'must be one token'],
])('bad options are refused (%#)', async (call, message) => {
  await expect(call()).rejects.toThrow(message)
})
